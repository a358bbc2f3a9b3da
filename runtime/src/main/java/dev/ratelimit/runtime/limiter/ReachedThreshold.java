package dev.ratelimit.runtime.limiter;

import dev.ratelimit.QuotaThreshold;
import java.time.Instant;
import java.util.List;

record ReachedThreshold(
        String id, String policy, List<String> keys, String limit, int percent, long used, Instant periodStart)
        implements QuotaThreshold {

    /** Leaves out the caller's key, which may be a secret. */
    @Override
    public String toString() {
        return "QuotaThreshold[id=" + id + ", limit=" + limit + ", used=" + used + "]";
    }
}
