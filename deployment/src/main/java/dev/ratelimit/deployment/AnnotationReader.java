package dev.ratelimit.deployment;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.config.Durations;
import dev.ratelimit.runtime.entry.MethodSpec;
import dev.ratelimit.runtime.policy.PolicyNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.AnnotationValue;
import org.jboss.jandex.IndexView;
import org.jspecify.annotations.Nullable;

/** Reads and checks the attributes of the annotations that apply to one method. */
final class AnnotationReader {

    private final ArgumentPaths paths;
    private final LimitAnnotations limits;
    private final Collection<String> errors;

    AnnotationReader(IndexView index, LimitAnnotations limits, Collection<String> errors) {
        this.limits = limits;
        this.paths = new ArgumentPaths(index);
        this.errors = errors;
    }

    /** @param source the class or method that the annotations are written on */
    List<MethodSpec.Annotation> read(AnnotationTarget source, Hierarchy.Member member) {
        List<MethodSpec.Annotation> uses = new ArrayList<>();
        Set<String> policies = new HashSet<>();
        Consumer<String> error = problem -> errors.add(Names.place(source) + ": " + problem);
        for (AnnotationInstance annotation : limits.on(source)) {
            String policy = policy(annotation);
            if (!PolicyNames.isValid(policy)) {
                error.accept("'" + policy + "' is not a policy name. Use lower-case letters, digits and dashes");
            }
            if (!policies.add(policy)) {
                error.accept("policy '" + policy + "' is named twice. Name it once, with a cost");
            }
            AnnotationValue cost = annotation.value("cost");
            long tokens = cost == null ? 1 : cost.asLong();
            if (tokens < 1 || tokens > Limit.MAX_TOKENS) {
                error.accept("cost=" + tokens + " must be from 1 to " + Limit.MAX_TOKENS
                        + ". To free a method, use @NotRateLimited");
            }
            boolean hasCostFrom = !text(annotation, "costFrom").isEmpty();
            if (tokens != 1 && hasCostFrom) {
                error.accept("cost and costFrom are both set. Keep one, or use defaultCost for a missing value");
            }
            AnnotationValue defaultCost = annotation.value("defaultCost");
            long whenMissing = defaultCost == null ? 0 : defaultCost.asLong();
            if (whenMissing < 0 || whenMissing > Limit.MAX_TOKENS) {
                error.accept("defaultCost=" + whenMissing + " must be from 1 to " + Limit.MAX_TOKENS);
            }
            if (whenMissing > 0 && !hasCostFrom) {
                error.accept(
                        "defaultCost is for a missing value at costFrom, which is not set. Add costFrom, or use cost");
            }
            Long maxWait = attribute(annotation, "maxWait", error, AnnotationReader::maxWait);
            Consumer<String> pathError = problem -> errors.add(Names.place(member.method()) + ": " + problem);
            uses.add(new MethodSpec.Annotation(
                    policy,
                    hasCostFrom ? whenMissing : tokens,
                    Objects.requireNonNullElse(maxWait, Limit.FOREVER),
                    attribute(annotation, "keyFrom", pathError, written -> paths.key(written, member)),
                    attribute(annotation, "costFrom", pathError, written -> paths.cost(written, member))));
        }
        return uses;
    }

    Map<String, MethodSpec.Path> converted(Hierarchy.Member member) {
        return paths.converted(member);
    }

    List<String> policies(AnnotationTarget source) {
        return limits.on(source).stream().map(AnnotationReader::policy).toList();
    }

    private static String policy(AnnotationInstance annotation) {
        return annotation.value() == null ? "default" : text(annotation, "value");
    }

    private static long maxWait(String written) {
        try {
            return Math.min(Limit.FOREVER, TimeUnit.NANOSECONDS.convert(Durations.parse(written)));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("maxWait=\"" + written + "\": " + e.getMessage(), e);
        }
    }

    private static <T> @Nullable T attribute(
            AnnotationInstance annotation, String name, Consumer<String> error, Function<String, T> parse) {
        String written = text(annotation, name);
        try {
            return written.isEmpty() ? null : parse.apply(written);
        } catch (IllegalArgumentException e) {
            error.accept(String.valueOf(e.getMessage()));
            return null;
        }
    }

    private static String text(AnnotationInstance annotation, String name) {
        AnnotationValue value = annotation.value(name);
        return value == null ? "" : value.asString().strip();
    }
}
