package dev.ratelimit.deployment;

import dev.ratelimit.runtime.entry.MethodSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.Operation;
import org.jboss.jandex.MethodInfo;

/**
 * Notes on each OpenAPI operation the policies of its method. Quarkus names that method in an extension for a filter of
 * its own, which runs after this one since filters go in the order of their class names.
 */
final class OperationMarks implements OASFilter {
    private static final String METHOD = "x-quarkus-openapi-method-ref";

    private final Map<Object, List<String>> policiesByMethod = new HashMap<>();

    OperationMarks(List<FoundMethod> methods) {
        for (FoundMethod limited : methods) {
            List<String> policies = limited.spec().annotations().stream()
                    .map(MethodSpec.Annotation::policy)
                    .toList();
            for (MethodInfo method : limited.member().declarations()) {
                policiesByMethod.put("m" + limited.type().hashCode() + "_" + method.hashCode(), policies);
            }
        }
    }

    @Override
    public Operation filterOperation(Operation operation) {
        List<String> policies = policiesByMethod.get(operation.getExtension(METHOD));
        return policies == null ? operation : operation.addExtension(MethodSpec.OPENAPI_POLICIES, policies);
    }
}
