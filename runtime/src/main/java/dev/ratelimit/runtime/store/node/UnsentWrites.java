package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.store.SavableWrites;
import dev.ratelimit.runtime.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a node owes the store, in the form in which a folder keeps it. Any thread may use it. */
final class UnsentWrites implements SavableWrites {
    private final NodeBuckets buckets;
    private final Clock clock;

    /** Spares a pass over all buckets while the store is well. */
    private volatile boolean mayExist;

    UnsentWrites(NodeBuckets buckets, Clock clock) {
        this.buckets = buckets;
        this.clock = clock;
    }

    /** To be called after the store has failed a call or an operation. */
    void mayExist() {
        if (!mayExist) {
            mayExist = true;
        }
    }

    @Override
    public synchronized List<Unsent> unsent() {
        List<Unsent> all = new ArrayList<>();
        if (mayExist) {
            mayExist = false;
            buckets.forEach(here -> {
                FallbackBucket part = here.fallback;
                if (part != null) {
                    add(all, part.bucket(), part.unreported(), PendingOp.NO_STAMP);
                }
                if (here.writes != null) {
                    here.writes
                            .unanswered()
                            .forEach(pending -> add(all, pending.bucket, toSave(pending), pending.stamp));
                }
            });
            if (!all.isEmpty()) {
                mayExist();
            }
        }
        return all;
    }

    /** A debit becomes an addition, which knows its time. After a restart, a give-back's receipt is good only for quotas. */
    private @Nullable Op toSave(PendingOp pending) {
        if (pending.op instanceof Op.Debit debit) {
            Bucket alone = new Bucket(null, pending.bucket.limits(), Math.min(pending.deadlineNanos, clock.nanos()));
            alone.debit(debit.tokens(), debit.chargedAtNanos());
            return new Op.Add(alone.state(), 0);
        }
        if (pending.op instanceof Op.GiveBack back && pending.bucket.limits().hasQuota()) {
            return new Op.QuotaRefund(back.tokens(), back.granted().atNanos());
        }
        return pending.op instanceof Op.Add || pending.op instanceof Op.Lock || pending.op instanceof Op.QuotaRefund
                ? pending.op
                : null;
    }

    private static void add(List<Unsent> all, BucketRef bucket, @Nullable Op op, long stamp) {
        if (op != null) {
            OpenCalls.Report nobody = OpenCalls.Report.alone(0, InProgress.NONE);
            all.add(new Unsent(
                    bucket.key(),
                    new Write(bucket.limits(), 0, stamp, false, List.of(op), nobody, bucket.quotaGroup(), 0)));
        }
    }

    @Override
    public void restoreUnsent(List<Unsent> writes) {
        for (Unsent unsent : writes) {
            Write write = unsent.write();
            PendingOp pending = new PendingOp(
                    new BucketRef(unsent.key(), write.limits(), OnStoreFailure.LOCAL).inQuotaGroup(write.quotaGroup()),
                    write.ops().get(0),
                    clock.nanos());
            pending.stamp = write.stamp();
            buckets.update(unsent.key(), here -> here.writes().owe(pending));
        }
        mayExist();
    }
}
