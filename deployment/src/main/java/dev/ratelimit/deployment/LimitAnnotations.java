package dev.ratelimit.deployment;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;

/** Finds the {@code @RateLimited} annotations of a class or method: those written on it, and those of its stereotypes. */
final class LimitAnnotations {
    private final Map<DotName, List<AnnotationInstance>> byStereotype = new HashMap<>();
    private final IndexView index;

    LimitAnnotations(IndexView index) {
        this.index = index;
    }

    List<AnnotationInstance> on(AnnotationTarget target) {
        List<AnnotationInstance> all = new ArrayList<>();
        for (AnnotationInstance annotation : target.declaredAnnotations()) {
            if (annotation.name().equals(Names.RATE_LIMITED)) {
                all.add(annotation);
            } else if (annotation.name().equals(Names.RATE_LIMITED_LIST)) {
                all.addAll(List.of(annotation.value().asNestedArray()));
            } else if (annotation.runtimeVisible()) {
                all.addAll(ofStereotype(annotation.name()));
            }
        }
        return all;
    }

    Set<DotName> stereotypesIn(IndexView known) {
        return known.getAnnotations(Names.STEREOTYPE).stream()
                .map(AnnotationInstance::target)
                .filter(this::areOn)
                .map(stereotype -> stereotype.asClass().name())
                .collect(Collectors.toSet());
    }

    boolean areOn(AnnotationTarget target) {
        return !on(target).isEmpty();
    }

    static boolean areWrittenOn(AnnotationTarget target) {
        return target.hasDeclaredAnnotation(Names.RATE_LIMITED)
                || target.hasDeclaredAnnotation(Names.RATE_LIMITED_LIST);
    }

    private List<AnnotationInstance> ofStereotype(DotName name) {
        List<AnnotationInstance> known = byStereotype.get(name);
        if (known == null) {
            // Stereotypes may carry each other.
            byStereotype.put(name, List.of());
            ClassInfo type = index.getClassByName(name);
            known = type != null && type.hasDeclaredAnnotation(Names.STEREOTYPE) ? on(type) : List.of();
            byStereotype.put(name, known);
        }
        return known;
    }
}
