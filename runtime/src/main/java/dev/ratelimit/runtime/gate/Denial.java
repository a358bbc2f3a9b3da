package dev.ratelimit.runtime.gate;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.caller.CallerKey;
import dev.ratelimit.runtime.limiter.Outcome;
import java.time.Duration;
import java.util.Optional;

/** A refused call. */
public record Denial(Guard guard, Outcome.Refused refused, CallerKey key) implements Verdict, Refusal {

    private static final int SERVICE_UNAVAILABLE = 503;

    @Override
    public String policy() {
        return guard.name();
    }

    @Override
    public Reason reason() {
        return switch (refused.cause()) {
            case EXHAUSTED -> Reason.EXHAUSTED;
            case NEVER_FITS -> Reason.NEVER_FITS;
            case BLOCKED -> Reason.BLOCKED;
            case STORE_FAILED, SHUTTING_DOWN -> Reason.UNAVAILABLE;
        };
    }

    @Override
    public boolean isGlobal() {
        return refused.global();
    }

    @Override
    public boolean isShadow() {
        return guard.isShadow();
    }

    @Override
    public Optional<Duration> retryAfter() {
        return refused.retryAfterNanos() == 0
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(refused.retryAfterNanos()));
    }

    @Override
    public int status() {
        return reason() == Reason.UNAVAILABLE
                ? SERVICE_UNAVAILABLE
                : guard.spec().status();
    }

    @Override
    public String caller() {
        return key.text();
    }

    @Override
    public String toString() {
        return "Refusal[policy=" + policy() + ", reason=" + reason() + ", global=" + isGlobal() + "]";
    }
}
