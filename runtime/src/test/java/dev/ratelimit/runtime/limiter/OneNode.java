package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.store.local.LocalStore;
import dev.ratelimit.runtime.time.FakeTime;
import java.util.List;
import java.util.stream.IntStream;

/** The production limiter on one node, with a fake clock. */
public final class OneNode {
    static final int MAX_KNOWN_CALLERS = 5000;

    public final FakeTime time = new FakeTime();
    public final LocalStore store = new LocalStore(Integer.MAX_VALUE, time);
    public final Limiter limiter;

    public OneNode(DecisionListener... listeners) {
        limiter = new Limiter(store, () -> 1, time, time, Rules.CALLERS, List.of(listeners), MAX_KNOWN_CALLERS);
    }

    /** The result, which must be there at once. */
    public LimitResult now(LimitRequest... requests) {
        return requireNonNull(limiter.acquire(List.of(requests), Origin.NOWHERE).getNow(null), "it waits");
    }

    public boolean passes(Rules rules, long caller) {
        return now(rules.request(caller, 1)) instanceof LimitResult.Admitted;
    }

    public long passing(Rules rules, long caller, int calls) {
        return IntStream.range(0, calls).filter(i -> passes(rules, caller)).count();
    }

    public Ticket permit(LimitRequest request) {
        return ((LimitResult.Admitted) now(request)).tickets().get(0);
    }

    public long retryAfter(LimitRequest... requests) {
        return ((LimitResult.Refused) now(requests)).retryAfterNanos();
    }

    public long available(Rules rules, long caller) {
        Limits limits = rules.bucket(caller, time).limits();
        BucketState state = store.apply(rules.bucket(caller, time), new Op.Read(), InProgress.NONE)
                .join();
        return BucketUsage.tightest(new Bucket(state, limits, time.nanos()), limits)
                .available();
    }
}
