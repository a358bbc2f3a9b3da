package dev.ratelimit.runtime.observe;

import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Ticket;
import dev.ratelimit.runtime.policy.Policy;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import jakarta.inject.Singleton;
import java.util.concurrent.TimeUnit;

/**
 * Writes decisions on the span that was current when the call entered. Its attributes hold the last decision, with a
 * shadow policy's kept apart, and an event stands for each, since a call may have several policies.
 */
@Singleton
public class Spans implements DecisionListener {

    @Override
    public DecisionListener forThisCall() {
        Span span = Span.current();
        return span.isRecording() ? new OnSpan(span) : this;
    }

    private record OnSpan(Span span) implements DecisionListener {
        @Override
        public void admitted(Ticket ticket) {
            write(ticket.policy(), Outcome.after(ticket.waitedNanos()), ticket.waitedNanos());
        }

        @Override
        public void refused(LimitResult.Refused refused) {
            write(refused.request().policy(), Outcome.of(refused), 0);
        }

        private void write(Policy policy, Outcome outcome, long waitedNanos) {
            String prefix = policy.isShadow() ? "ratelimit.shadow." : "ratelimit.";
            Attributes decision = Attributes.builder()
                    .put(prefix + "policy", policy.name())
                    .put(prefix + "outcome", outcome.result)
                    .put(prefix + "bucket", outcome.bucket)
                    .put(prefix + "wait_ms", TimeUnit.NANOSECONDS.toMillis(waitedNanos))
                    .build();
            span.setAllAttributes(decision).addEvent(prefix + "decision", decision);
        }
    }
}
