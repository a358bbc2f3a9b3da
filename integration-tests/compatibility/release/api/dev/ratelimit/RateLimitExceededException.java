package dev.ratelimit;

/**
 * A call was refused. Over HTTP it becomes a 429 with a problem body, unless the application has an exception mapper of
 * its own for it. Refusals are routine, so it has no stack trace.
 */
public final class RateLimitExceededException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final transient Refusal refusal;

    public RateLimitExceededException(Refusal refusal) {
        super("Refused by rate limit policy " + refusal.policy() + ": " + refusal.reason(), null, false, false);
        this.refusal = refusal;
    }

    public Refusal refusal() {
        return refusal;
    }
}
