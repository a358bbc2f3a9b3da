package dev.ratelimit.runtime.entry.websockets;

import io.quarkus.runtime.annotations.Recorder;
import java.util.Map;
import java.util.function.Supplier;

/** Hands what the build has found to the {@link UpgradeCheck}. */
@Recorder
public class WebSocketsRecorder {
    public Supplier<OpenMethods> openMethods(Map<String, String> byEndpoint) {
        return () -> new OpenMethods(byEndpoint);
    }
}
