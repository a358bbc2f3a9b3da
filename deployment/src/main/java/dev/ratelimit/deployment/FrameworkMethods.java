package dev.ratelimit.deployment;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationValue;
import org.jboss.jandex.DotName;
import org.jboss.jandex.MethodInfo;

/** The methods that a framework calls for its own ends. An annotation on their class is not meant for them. */
final class FrameworkMethods {
    private static final Set<DotName> CALLBACKS = Stream.of(
                    "io.quarkus.websockets.next.OnClose",
                    "io.quarkus.websockets.next.OnError",
                    "io.quarkus.websockets.next.OnPingMessage",
                    "io.quarkus.websockets.next.OnPongMessage",
                    "io.quarkus.vertx.web.RouteFilter")
            .map(DotName::createSimple)
            .collect(Collectors.toUnmodifiableSet());
    private static final DotName ROUTE = DotName.createSimple("io.quarkus.vertx.web.Route");
    private static final DotName GRPC_DEFINITION = DotName.createSimple("io.grpc.ServerServiceDefinition");

    private FrameworkMethods() {}

    static boolean includes(MethodInfo method) {
        return CALLBACKS.stream().anyMatch(method::hasDeclaredAnnotation)
                || handlesFailures(method)
                || method.returnType().name().equals(GRPC_DEFINITION);
    }

    private static boolean handlesFailures(MethodInfo method) {
        AnnotationInstance route = method.declaredAnnotation(ROUTE);
        AnnotationValue type = route == null ? null : route.value("type");
        return type != null && type.asEnum().equals("FAILURE");
    }
}
