package dev.ratelimit.runtime.config;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lists our environment variables under the names of the properties that they mean. SmallRye Config finds a variable's
 * value by such a name, but cannot work the name out when a policy's has a dash, and would drop the policy.
 */
public final class EnvironmentNames implements ConfigSourceInterceptor {

    private static final long serialVersionUID = 1L;

    @Override
    public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext context, String name) {
        return context.proceed(name);
    }

    @Override
    public Iterator<String> iterateNames(ConfigSourceInterceptorContext context) {
        Set<String> names = new LinkedHashSet<>();
        context.iterateNames().forEachRemaining(name -> names.add(meaning(context, name)));
        return names.iterator();
    }

    private static String meaning(ConfigSourceInterceptorContext context, String name) {
        if (!name.startsWith(KnownProperties.ENVIRONMENT_PREFIX)) {
            return name;
        }
        // A properties file with a dot for our dash has no value under the right name, and is reported as misspelt.
        return KnownProperties.ofVariable(name)
                .filter(property -> context.proceed(property) != null)
                .orElse(name);
    }
}
