package dev.ratelimit.deployment;

import dev.ratelimit.runtime.entry.MethodSpec;
import dev.ratelimit.runtime.policy.PolicyNames;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationValue;
import org.jboss.jandex.DotName;
import org.jboss.jandex.MethodInfo;
import org.jspecify.annotations.Nullable;

/** Finds what will surprise the author of a limited method that no client calls, such as a scheduled one or a consumer. */
final class BackgroundMethods {
    private static final DotName CONSUME_EVENT = DotName.createSimple("io.quarkus.vertx.ConsumeEvent");
    private static final DotName WEB_SOCKET_CLIENT = DotName.createSimple("io.quarkus.websockets.next.WebSocketClient");
    private static final DotName NON_BLOCKING = DotName.createSimple("io.smallrye.common.annotation.NonBlocking");
    private static final DotName CONTINUATION = DotName.createSimple("kotlin.coroutines.Continuation");
    private static final List<DotName> TRIGGERS = names(
            "io.quarkus.scheduler.Scheduled",
            "io.quarkus.scheduler.Scheduled$Schedules",
            "org.eclipse.microprofile.reactive.messaging.Incoming",
            "io.smallrye.reactive.messaging.annotations.Incomings",
            "org.eclipse.microprofile.reactive.messaging.Outgoing",
            "io.smallrye.reactive.messaging.annotations.Outgoings",
            "io.quarkus.runtime.Startup",
            "jakarta.enterprise.event.ObservesAsync",
            CONSUME_EVENT.toString());
    private static final List<DotName> BLOCKING =
            names("io.smallrye.common.annotation.Blocking", "io.smallrye.common.annotation.RunOnVirtualThread");
    private static final List<DotName> ASYNCHRONOUS = names(
            "io.smallrye.mutiny.Uni",
            "io.smallrye.mutiny.Multi",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.CompletableFuture",
            "kotlinx.coroutines.flow.Flow");

    private final Function<String, @Nullable String> config;

    /** @param config the text of a property as the build sees it, or null */
    BackgroundMethods(Function<String, @Nullable String> config) {
        this.config = config;
    }

    List<String> warnings(List<FoundMethod> methods) {
        List<String> warnings = new ArrayList<>();
        for (FoundMethod limited : methods) {
            MethodInfo method = limited.member().method();
            boolean triggered = TRIGGERS.stream().anyMatch(method::hasAnnotation);
            if (!triggered && !isClientCallback(limited)) {
                continue;
            }
            for (MethodSpec.Annotation annotation : limited.spec().annotations()) {
                String place = "@RateLimited(\"" + annotation.policy() + "\") on " + Names.place(method);
                if (annotation.keyFrom() == null && mayNeedCaller(annotation.policy())) {
                    warnings.add(place + " has no user, address or header to tell callers apart, so all its calls share"
                            + " one per-key bucket. Add keyFrom, or give the policy only a global limit");
                }
                if (triggered && isPlainOnEventLoop(method)) {
                    warnings.add(place + " runs on an event loop, where it cannot wait, so every call will fail."
                            + " Return Uni or CompletionStage from it, or make it @Blocking");
                }
            }
        }
        return warnings;
    }

    private static boolean isClientCallback(FoundMethod limited) {
        return limited.type().hasDeclaredAnnotation(WEB_SOCKET_CLIENT)
                && limited.member().method().declaredAnnotations().stream()
                        .anyMatch(
                                annotation -> annotation.name().toString().startsWith("io.quarkus.websockets.next.On"));
    }

    /** A policy that the build cannot see may have any limits. A bean may know a caller where we do not. */
    private boolean mayNeedCaller(String policy) {
        String key = property(policy, "key");
        boolean globalOnly = property(policy, "global") != null && property(policy, "per-key") == null;
        return !globalOnly && (key == null || !key.contains("bean:"));
    }

    private @Nullable String property(String policy, String name) {
        String value = config.apply(PolicyNames.property(policy, name));
        return value == null || value.isBlank() ? null : value;
    }

    private static boolean isPlainOnEventLoop(MethodInfo method) {
        if (ASYNCHRONOUS.contains(method.returnType().name())
                || (method.parametersCount() > 0
                        && method.parameterType(method.parametersCount() - 1)
                                .name()
                                .equals(CONTINUATION))) {
            return false;
        }
        AnnotationInstance consumer = method.declaredAnnotation(CONSUME_EVENT);
        if (consumer == null) {
            return method.hasDeclaredAnnotation(NON_BLOCKING);
        }
        AnnotationValue blocking = consumer.value("blocking");
        return (blocking == null || !blocking.asBoolean())
                && BLOCKING.stream().noneMatch(method::hasDeclaredAnnotation);
    }

    private static List<DotName> names(String... names) {
        return Stream.of(names).map(DotName::createSimple).toList();
    }
}
