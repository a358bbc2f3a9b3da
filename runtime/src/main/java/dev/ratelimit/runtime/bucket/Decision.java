package dev.ratelimit.runtime.bucket;

/** A bucket's answer to a {@link Charge}. A charge that can never fit is told apart first, by {@link Limits#canEverFit}. */
public sealed interface Decision {

    /** The bucket after the decision. */
    BucketState state();

    /**
     * The tokens are taken. This is also the receipt that giving them back needs.
     *
     * @param waitNanos how long after the state's time the call may start
     */
    record Granted(BucketState state, long cost, long waitNanos) implements Decision {

        public long startNanos() {
            return state.atNanos() + waitNanos;
        }
    }

    /** Nothing is taken. The same charge fits after {@code retryAfterNanos}, unless others come first. */
    record Refused(BucketState state, long retryAfterNanos) implements Decision {}
}
