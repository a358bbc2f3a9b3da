package dev.ratelimit.deployment;

import dev.ratelimit.runtime.entry.MethodSpec;
import java.lang.reflect.Modifier;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;

/**
 * A method that annotations apply to, as one type has it.
 *
 * @param source the class or method that the annotations are written on
 */
record FoundMethod(ClassInfo type, Hierarchy.Member member, AnnotationTarget source, MethodSpec spec) {

    boolean isRestClient() {
        return type.isInterface() && type.hasDeclaredAnnotation(Names.REST_CLIENT);
    }

    /** False if the method has opted out with {@code @NotRateLimited}. */
    boolean hasLimits() {
        return !spec.annotations().isEmpty();
    }

    /** Whether the container finds the annotations by itself. */
    boolean isWrittenInPlace() {
        return LimitAnnotations.areWrittenOn(source) && (source.equals(type) || source.equals(member.method()));
    }

    boolean isStatic() {
        return Modifier.isStatic(member.method().flags());
    }

    boolean needsArguments() {
        return spec.annotations().stream()
                .anyMatch(annotation -> annotation.keyFrom() != null || annotation.costFrom() != null);
    }
}
