package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.gate.Reading;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.LocalStore;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.IntStream;

/** The production limiter on one node, with a fake clock. */
final class OneNode {

    final FakeTime time = new FakeTime();
    final ConcurrentMap<BucketKey, LocalStore.Cell> cells = new ConcurrentHashMap<>();
    final LocalStore store = new LocalStore(cells, time);
    final Limiter limiter = new Limiter(store, time, time);

    /** The outcome, which must be there at once. */
    Outcome now(Claim... claims) {
        return requireNonNull(limiter.acquire(List.of(claims)).getNow(null), "it waits");
    }

    boolean passes(Rules rules, long caller) {
        return now(rules.claim(caller, 1)) instanceof Outcome.Admitted;
    }

    long passing(Rules rules, long caller, int calls) {
        return IntStream.range(0, calls).filter(i -> passes(rules, caller)).count();
    }

    Ticket ticket(Claim claim) {
        return ((Outcome.Admitted) now(claim)).tickets().get(0);
    }

    long retryAfter(Claim... claims) {
        return ((Outcome.Refused) now(claims)).retryAfterNanos();
    }

    long available(Rules rules, long caller) {
        Limits limits = ((Allowance.Limited) rules.perKey()).limits();
        BucketState state = store.apply(rules.policy().bucket(rules.key(caller), limits), new Op.Read())
                .join();
        return Reading.tightest(new Bucket(state, limits, time.nanos()), limits).available();
    }
}
