package dev.ratelimit.runtime.observe;

import dev.ratelimit.Refusal;

/** How a decision ended, in the words of metrics and traces. */
public enum Outcome {
    ADMITTED("admitted", "all"),
    DELAYED("delayed", "all"),
    REFUSED_PER_KEY("refused", "per-key"),
    REFUSED_GLOBAL("refused", "global"),
    UNAVAILABLE_PER_KEY("unavailable", "per-key"),
    UNAVAILABLE_GLOBAL("unavailable", "global");

    final String result;
    final String bucket;

    Outcome(String result, String bucket) {
        this.result = result;
        this.bucket = bucket;
    }

    static Outcome after(long waitedNanos) {
        return waitedNanos > 0 ? DELAYED : ADMITTED;
    }

    static Outcome of(Refusal refusal) {
        if (refusal.reason() == Refusal.Reason.UNAVAILABLE) {
            return refusal.isGlobal() ? UNAVAILABLE_GLOBAL : UNAVAILABLE_PER_KEY;
        }
        return refusal.isGlobal() ? REFUSED_GLOBAL : REFUSED_PER_KEY;
    }
}
