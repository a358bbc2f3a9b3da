package dev.ratelimit.deployment;

import dev.ratelimit.runtime.entry.MethodSpec;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jspecify.annotations.Nullable;

/**
 * Works out which annotations apply to which methods. A method's own come first, then those of a method that it
 * overrides, then its class's or a superclass's, then those of an interface that has the method.
 */
final class AnnotationScanner {

    private static final Set<String> OBJECT_METHODS = Set.of("toString", "hashCode", "equals");

    private final IndexView known;
    private final IndexView index;
    private final Set<String> errors = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final List<FoundMethod> methods = new ArrayList<>();
    private final LimitAnnotations limits;
    private final AnnotationReader reader;

    /**
     * @param known the classes to search
     * @param index finds any class
     */
    AnnotationScanner(IndexView known, IndexView index) {
        this.known = known;
        this.index = index;
        this.limits = new LimitAnnotations(index);
        this.reader = new AnnotationReader(index, limits, errors);
    }

    /** @param applicationClasses may inherit annotations from a library that has no index */
    LimitedMethodsBuildItem scan(Collection<ClassInfo> applicationClasses) {
        List<AnnotationTarget> annotated = Stream.concat(
                        Stream.of(Names.RATE_LIMITED, Names.RATE_LIMITED_LIST, Names.NOT_RATE_LIMITED),
                        limits.stereotypesIn(known).stream())
                .flatMap(name -> known.getAnnotations(name).stream())
                .map(AnnotationInstance::target)
                .filter(target -> target instanceof MethodInfo
                        || (target instanceof ClassInfo type && !type.hasDeclaredAnnotation(Names.STEREOTYPE)))
                .filter(target -> !classOf(target).name().toString().startsWith("dev.ratelimit.runtime."))
                .distinct()
                .toList();
        Map<DotName, ClassInfo> candidates = new TreeMap<>();
        applicationClasses.forEach(type -> candidates.put(type.name(), type));
        List<AnnotationTarget> mustApply = new ArrayList<>();
        for (AnnotationTarget target : annotated) {
            ClassInfo type = classOf(target);
            Stream.of(
                            List.of(type),
                            known.getAllKnownSubclasses(type.name()),
                            known.getAllKnownSubinterfaces(type.name()),
                            known.getAllKnownImplementations(type.name()))
                    .flatMap(Collection::stream)
                    .forEach(candidate -> candidates.put(candidate.name(), candidate));
            if (isWellPlaced(target) && limits.areOn(target)) {
                mustApply.add(target);
            }
        }
        candidates.values().forEach(this::scan);
        return new LimitedMethodsBuildItem(methods, mustApply, List.copyOf(errors), List.copyOf(warnings));
    }

    private boolean isWellPlaced(AnnotationTarget target) {
        String problem = null;
        if (classOf(target).isAnnotation()) {
            problem =
                    "it cannot be used on another annotation, unless that is a @Stereotype. Add that, or put it on the class or method";
        } else if (target instanceof MethodInfo method) {
            if (Modifier.isPrivate(method.flags())) {
                problem = "a private method cannot be intercepted. Remove 'private'";
            } else if (Names.NEVER_INTERCEPTED.stream().anyMatch(method::hasDeclaredAnnotation)) {
                problem = "the container calls this method without interceptors. Limit a business method";
            } else if (method.hasDeclaredAnnotation(Names.NOT_RATE_LIMITED) && limits.areOn(method)) {
                problem = "it has both @RateLimited and @NotRateLimited. Keep one";
            }
        }
        if (problem != null) {
            errors.add(Names.place(target) + ": " + problem);
        }
        return problem == null;
    }

    private void scan(ClassInfo type) {
        Hierarchy hierarchy = Hierarchy.of(type, index);
        if (type.isAnnotation() || hierarchy.types().stream().noneMatch(this::mentionsLimits)) {
            return;
        }
        for (MethodInfo method : type.methods()) {
            if (Modifier.isStatic(method.flags()) && limits.areOn(method)) {
                add(type, new Hierarchy.Member(List.of(method)), method, false);
            }
        }
        List<Hierarchy.Member> members = hierarchy.members();
        boolean client = type.hasDeclaredAnnotation(Names.REST_CLIENT);
        boolean resource = !client && members.stream().anyMatch(this::isEndpoint);
        for (Hierarchy.Member member : members) {
            boolean endpoint = resource && isEndpoint(member);
            MethodInfo ofMethod = member.declarations().stream()
                    .filter(method -> limits.areOn(method) || method.hasDeclaredAnnotation(Names.NOT_RATE_LIMITED))
                    .findFirst()
                    .orElse(null);
            ClassInfo ofClass =
                    (endpoint || !resource) && isBusinessMethod(member) ? classSource(hierarchy, member) : null;
            if (ofMethod != null && ofClass != null) {
                warnIfDropped(ofMethod, ofClass);
            }
            AnnotationTarget source = ofMethod != null ? ofMethod : ofClass;
            if (source != null) {
                add(type, member, source, endpoint);
            }
        }
    }

    private void add(ClassInfo type, Hierarchy.Member member, AnnotationTarget source, boolean endpoint) {
        MethodInfo method = member.method();
        List<String> parameters = method.parameterTypes().stream()
                .map(parameter -> parameter.name().toString())
                .toList();
        String id = MethodSpec.id(type.name().toString(), method.name(), parameters);
        MethodSpec spec = new MethodSpec(
                id,
                endpoint || Names.ROUTES.stream().anyMatch(method::hasDeclaredAnnotation)
                        ? MethodSpec.Role.ENDPOINT
                        : type.hasDeclaredAnnotation(Names.REST_CLIENT)
                                ? MethodSpec.Role.REST_CLIENT
                                : MethodSpec.Role.OTHER,
                source instanceof ClassInfo && !endpoint,
                reader.read(source, member),
                endpoint ? reader.converted(member) : Map.of());
        methods.add(new FoundMethod(type, member, source, spec));
    }

    private @Nullable ClassInfo classSource(Hierarchy hierarchy, Hierarchy.Member member) {
        for (ClassInfo type : hierarchy.types()) {
            if (limits.areOn(type)
                    && (!type.isInterface()
                            || member.declarations().stream()
                                    .map(MethodInfo::declaringClass)
                                    .anyMatch(Hierarchy.of(type, index)::includes))) {
                return type;
            }
        }
        return null;
    }

    private void warnIfDropped(MethodInfo method, ClassInfo type) {
        List<String> kept = reader.policies(method);
        List<String> dropped = reader.policies(type).stream()
                .filter(policy -> !kept.contains(policy))
                .toList();
        if (!kept.isEmpty() && !dropped.isEmpty()) {
            warnings.add("@RateLimited on " + Names.place(method) + " replaces that of " + type.name() + ", so "
                    + dropped + " does not apply to it. Repeat it on the method to keep it");
        }
    }

    private static boolean isBusinessMethod(Hierarchy.Member member) {
        return !OBJECT_METHODS.contains(member.method().name())
                && !FrameworkMethods.includes(member.method())
                && Names.CONTAINER_CALLBACKS.stream().noneMatch(member.method()::hasAnnotation);
    }

    private boolean isEndpoint(Hierarchy.Member member) {
        return member.declarations().stream()
                .flatMap(method -> method.declaredAnnotations().stream())
                .map(AnnotationInstance::name)
                .anyMatch(name -> name.equals(Names.PATH) || Names.isVerb(name, known));
    }

    private boolean mentionsLimits(ClassInfo type) {
        return limits.areOn(type) || type.methods().stream().anyMatch(limits::areOn);
    }

    private static ClassInfo classOf(AnnotationTarget target) {
        return target instanceof MethodInfo method ? method.declaringClass() : target.asClass();
    }
}
