package dev.ratelimit.deployment;

import dev.ratelimit.NotRateLimited;
import dev.ratelimit.RateLimited;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;

/** The annotations that the build looks for. */
final class Names {

    static final DotName RATE_LIMITED = DotName.createSimple(RateLimited.class);
    static final DotName RATE_LIMITED_LIST = DotName.createSimple(RateLimited.List.class);
    static final DotName NOT_RATE_LIMITED = DotName.createSimple(NotRateLimited.class);
    static final DotName REST_CLIENT =
            DotName.createSimple("org.eclipse.microprofile.rest.client.inject.RegisterRestClient");
    static final DotName STEREOTYPE = DotName.createSimple("jakarta.enterprise.inject.Stereotype");
    static final DotName PATH = DotName.createSimple("jakarta.ws.rs.Path");
    static final Set<DotName> ROUTES = Set.of(
            DotName.createSimple("io.quarkus.vertx.web.Route"),
            DotName.createSimple("io.quarkus.vertx.web.Route$Routes"));
    static final DotName HTTP_METHOD = DotName.createSimple("jakarta.ws.rs.HttpMethod");

    static final Set<DotName> VERBS = Stream.of("GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS")
            .map(verb -> DotName.createSimple("jakarta.ws.rs." + verb))
            .collect(Collectors.toUnmodifiableSet());

    /** Methods that the container calls for its own ends. An annotation on the class does not reach them. */
    static final Set<DotName> CONTAINER_CALLBACKS = Stream.of(
                    "jakarta.annotation.PostConstruct",
                    "jakarta.annotation.PreDestroy",
                    "jakarta.inject.Inject",
                    "jakarta.enterprise.inject.Produces",
                    "jakarta.enterprise.inject.Disposes",
                    "jakarta.enterprise.event.Observes",
                    "jakarta.enterprise.event.ObservesAsync")
            .map(DotName::createSimple)
            .collect(Collectors.toUnmodifiableSet());

    /** Of those, the ones that are never intercepted. */
    static final Set<DotName> NEVER_INTERCEPTED = CONTAINER_CALLBACKS.stream()
            .filter(name -> !name.toString().startsWith("jakarta.enterprise."))
            .collect(Collectors.toUnmodifiableSet());

    private Names() {}

    /** Whether the annotation makes a method answer an HTTP method. */
    static boolean isVerb(DotName annotation, IndexView index) {
        ClassInfo type = index.getClassByName(annotation);
        return VERBS.contains(annotation) || (type != null && type.hasDeclaredAnnotation(HTTP_METHOD));
    }

    static boolean isLocator(MethodInfo method, IndexView index) {
        return method.hasDeclaredAnnotation(PATH)
                && method.declaredAnnotations().stream().noneMatch(annotation -> isVerb(annotation.name(), index));
    }

    /** How a class or method is named in messages. */
    static String place(AnnotationTarget target) {
        return target instanceof MethodInfo method
                ? method.declaringClass().name() + "#" + method.name() + "()"
                : target.toString();
    }
}
