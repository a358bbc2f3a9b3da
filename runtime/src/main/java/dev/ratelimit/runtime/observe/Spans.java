package dev.ratelimit.runtime.observe;

import dev.ratelimit.runtime.gate.Denial;
import dev.ratelimit.runtime.gate.Guard;
import dev.ratelimit.runtime.gate.Watcher;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import jakarta.inject.Singleton;
import java.util.concurrent.TimeUnit;

/**
 * Writes decisions on the span that was current when the call entered. Its attributes hold the last decision, with a
 * shadow policy's kept apart, and an event stands for each, since a call may have several policies.
 */
@Singleton
public class Spans implements Watcher {

    @Override
    public Watcher forThisCall() {
        Span span = Span.current();
        return span.isRecording() ? new OnSpan(span) : this;
    }

    private record OnSpan(Span span) implements Watcher {
        @Override
        public void admitted(Guard guard, long waitedNanos) {
            write(guard, Ending.after(waitedNanos), waitedNanos);
        }

        @Override
        public void refused(Denial denial) {
            write(denial.guard(), Ending.of(denial), 0);
        }

        private void write(Guard guard, Ending ending, long waitedNanos) {
            String prefix = guard.isShadow() ? "ratelimit.shadow." : "ratelimit.";
            Attributes decision = Attributes.builder()
                    .put(prefix + "policy", guard.name())
                    .put(prefix + "outcome", ending.outcome)
                    .put(prefix + "bucket", ending.bucket)
                    .put(prefix + "wait_ms", TimeUnit.NANOSECONDS.toMillis(waitedNanos))
                    .build();
            span.setAllAttributes(decision).addEvent(prefix + "decision", decision);
        }
    }
}
