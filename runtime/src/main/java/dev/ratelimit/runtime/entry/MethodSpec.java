package dev.ratelimit.runtime.entry;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A method and its annotations, as the build found and checked them.
 *
 * @param id see {@link #id(String, String, List)}
 * @param fromClass whether the annotations are on a class, not on the method
 * @param annotations none if the method has opted out
 * @param converted an endpoint's parameters that are no text, by the source of a key that would name each, such as {@code path:id}
 */
public record MethodSpec(
        String id, Role role, boolean fromClass, List<Annotation> annotations, Map<String, Path> converted) {

    public enum Role {
        /** A REST endpoint or a reactive route, which is charged once per request. */
        ENDPOINT,
        REST_CLIENT,
        OTHER
    }

    public boolean endpoint() {
        return role == Role.ENDPOINT;
    }

    /** The extension in which the build leaves an OpenAPI operation's policies, until start-up describes them. */
    public static final String OPENAPI_POLICIES = "x-quarkus-rate-limit-policies";

    /**
     * One annotation.
     *
     * @param cost with a {@code costFrom}, the cost when that value is missing, or 0 if there is none
     */
    public record Annotation(
            String policy,
            long cost,
            long maxWaitNanos,
            @Nullable Path keyFrom,
            @Nullable Path costFrom) {}

    /** The way to a value: a parameter, then fields and getters. */
    public record Path(String written, int parameter, List<Accessor> members) {}

    public record Accessor(String declaringClass, String name, boolean field) {}

    /** Names a method as a class has it, whether declared there or inherited. */
    public static String id(String className, String method, List<String> parameterTypes) {
        return className + "#" + method + "(" + String.join(", ", parameterTypes) + ")";
    }
}
