package dev.ratelimit;

/**
 * A call was refused. Over HTTP it becomes a 429 with a problem body, unless the application has an exception mapper of
 * its own for it. Refusals are routine, so it has no stack trace.
 */
public final class RateLimitExceededException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final transient Refusal refusal;
    private final String policy;
    private final Refusal.Reason reason;

    public RateLimitExceededException(Refusal refusal) {
        super(null, null, false, false);
        this.refusal = refusal;
        this.policy = refusal.policy();
        this.reason = refusal.reason();
    }

    /** Put together only when asked for, since a flood makes many of these. */
    @Override
    public String getMessage() {
        return "Refused by rate limit policy " + policy + ": " + reason;
    }

    public Refusal refusal() {
        return refusal;
    }
}
