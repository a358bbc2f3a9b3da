package dev.ratelimit.deployment;

import dev.ratelimit.runtime.entry.websockets.OpenMethods;
import dev.ratelimit.runtime.entry.websockets.WebSocketsRecorder;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationValue;
import org.jboss.jandex.DotName;

/** Wires the limiter into WebSockets Next. */
class WebSocketsProcessor {
    private static final DotName WEB_SOCKET = DotName.createSimple("io.quarkus.websockets.next.WebSocket");
    private static final DotName ON_OPEN = DotName.createSimple("io.quarkus.websockets.next.OnOpen");

    @BuildStep
    void hooks(
            Capabilities capabilities,
            BuildProducer<AdditionalBeanBuildItem> beans,
            BuildProducer<BytecodeTransformerBuildItem> transformers) {
        if (capabilities.isPresent(Capability.WEBSOCKETS_NEXT)) {
            beans.produce(AdditionalBeanBuildItem.unremovableOf("dev.ratelimit.runtime.entry.websockets.UpgradeCheck"));
            transformers.produce(new BytecodeTransformerBuildItem(
                    WebSocketEndpointHooks.ENDPOINT.replace('/', '.'),
                    (name, next) -> new WebSocketEndpointHooks(next)));
        }
    }

    @BuildStep
    @Record(ExecutionTime.STATIC_INIT)
    void openMethods(
            Capabilities capabilities,
            LimitedMethodsBuildItem found,
            WebSocketsRecorder recorder,
            BuildProducer<SyntheticBeanBuildItem> beans) {
        if (!capabilities.isPresent(Capability.WEBSOCKETS_NEXT)) {
            return;
        }
        Map<String, String> byEndpoint = new HashMap<>();
        for (FoundMethod limited : found.methods) {
            AnnotationInstance endpoint = limited.type().declaredAnnotation(WEB_SOCKET);
            if (endpoint != null && limited.member().method().hasDeclaredAnnotation(ON_OPEN) && limited.hasLimits()) {
                AnnotationValue id = endpoint.value("endpointId");
                byEndpoint.put(
                        id == null ? limited.type().name().toString() : id.asString(),
                        limited.spec().id());
            }
        }
        beans.produce(SyntheticBeanBuildItem.configure(OpenMethods.class)
                .scope(Singleton.class)
                .supplier(recorder.openMethods(byEndpoint))
                .done());
    }
}
