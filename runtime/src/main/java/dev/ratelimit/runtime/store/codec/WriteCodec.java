package dev.ratelimit.runtime.store.codec;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.CalendarQuota;
import dev.ratelimit.runtime.bucket.Concurrency;
import dev.ratelimit.runtime.bucket.Extras;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.RateLimit;
import dev.ratelimit.runtime.bucket.WallTime;
import dev.ratelimit.runtime.bucket.Write;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/** A write without its version: its limits and its steps. */
final class WriteCodec {
    private static final int RATE = 1;
    private static final int QUOTA = 2;
    private static final int CONCURRENCY = 3;
    private static final int BILLED_QUOTA = 4;

    private static final int TAKE = 1;
    private static final int READ = 2;
    private static final int GIVE_BACK = 3;
    private static final int DEBIT = 4;
    private static final int LEASE = 5;
    private static final int ADD = 6;
    private static final int PAUSE = 7;
    private static final int RESET = 8;
    private static final int RECALL = 9;
    private static final int GIVE_BACK_USE = 10;
    private static final int LOCK = 11;
    private static final int QUOTA_REFUND = 12;
    private static final int GRANT = 13;
    private static final int ANNOUNCE = 14;
    private static final int UNLOCK = 15;

    private WriteCodec() {}

    /** The lowest version that can express it, which is also the shortest. */
    static int version(Write write) {
        boolean plain = write.limits().hasOnlyRates();
        for (int i = 0; plain && i < write.ops().size(); i++) {
            plain = !(write.ops().get(i) instanceof Op.Lock);
        }
        return plain ? 1 : 2;
    }

    static Varints.Out put(Varints.Out out, Write write, int version) {
        out.put(write.nowNanos())
                .put(write.stamp())
                .put(write.touch() ? 1 : 0)
                .put(write.limits().size());
        for (int i = 0; i < write.limits().size(); i++) {
            put(out, write.limits().get(i), version);
        }
        out.put(write.ops().size());
        boolean adds = false;
        for (Op op : write.ops()) {
            put(out, op, version);
            adds |= op instanceof Op.Add;
        }
        if (write.own() == null) {
            return adds ? out.put(1) : out;
        }
        StateCodec.put(out.put(adds ? 1 : 0), write.own());
        for (Op op : write.ops()) {
            if (op instanceof Op.Take take) {
                StateCodec.put(out, take.holds());
            }
        }
        if (write.epoch() != 0
                || Write.hasLabel(write.ops())
                || (write.limits().hasQuota()
                        && (adds || write.quotaGroup() != Extras.NO_GROUP || write.mayLeaveDebt()))) {
            out.put(write.quotaGroup() + 1L).put(write.epoch());
            for (Op op : write.ops()) {
                if (op instanceof Op.Add add) {
                    out.put(add.epoch());
                } else if (op instanceof Op.Debit debit) {
                    out.put(debit.chargedAtNanos());
                } else if (op instanceof Op.Lock lock) {
                    out.put(lock.label());
                }
            }
        }
        return out;
    }

    static Write write(Varints.In in, long version) {
        long now = in.next();
        long stamp = in.next();
        boolean touch = in.next() == 1;
        Limits limits = Limits.of(in.list(() -> limit(in, version)));
        List<Op> ops = in.list(() -> op(in, version));
        if (in.hasNext()) {
            // Whether it has an addition, which the steps have told already.
            in.next();
        }
        if (!in.hasNext()) {
            return new Write(limits, now, stamp, touch, ops);
        }
        OpenCalls.Report own = StateCodec.report(in);
        List<Op> completed = new ArrayList<>(ops.size());
        for (Op op : ops) {
            completed.add(
                    op instanceof Op.Take take
                            ? new Op.Take(take.cost(), take.maxWaitNanos(), take.reservedPercent(), StateCodec.held(in))
                            : op);
        }
        if (!in.hasNext()) {
            return new Write(limits, now, stamp, touch, completed, own);
        }
        int quotaGroup = (int) in.next() - 1;
        long epoch = in.next();
        completed.replaceAll(op -> withLastFields(op, in));
        return new Write(limits, now, stamp, touch, completed, own, quotaGroup, epoch);
    }

    private static void put(Varints.Out out, Limit limit, int version) {
        if (limit instanceof RateLimit rate) {
            if (version > 1) {
                out.put(RATE);
            }
            out.put(rate.count()).put(rate.periodNanos()).put(rate.burst()).put(rate.queue());
            out.put(longestWait(rate.maxWaitNanos()));
        } else if (limit instanceof CalendarQuota quota) {
            String zone = quota.time().zone().getId();
            boolean plain = quota.equals(quota.with(0, CalendarQuota.NO_RENEWAL));
            out.put(plain ? QUOTA : BILLED_QUOTA)
                    .put(quota.count())
                    .put(quota.unit().usualDays())
                    .put(zone);
            out.put(quota.time().offsetNanos());
            if (!plain) {
                ExtrasCodec.putRenewal(out.put(quota.overage()), quota.renewsFrom());
            }
        } else {
            out.put(CONCURRENCY).put(limit.burst());
        }
    }

    private static Limit limit(Varints.In in, long version) {
        int kind = version > 1 ? (int) in.next() : RATE;
        return switch (kind) {
            case RATE -> new RateLimit(in.next(), in.next(), in.next(), in.next(), longestWait(in));
            case QUOTA -> quota(in);
            case BILLED_QUOTA -> quota(in).with(in.next(), ExtrasCodec.renewal(in));
            case CONCURRENCY -> new Concurrency(in.next());
            default -> throw new FormatException("Rate limit kind " + kind + " needs a newer release");
        };
    }

    private static CalendarQuota quota(Varints.In in) {
        return new CalendarQuota(in.next(), StateCodec.unit(in), new WallTime(ZoneId.of(in.text()), in.next()));
    }

    private static Op withLastFields(Op op, Varints.In in) {
        if (op instanceof Op.Add add) {
            return new Op.Add(add.spent(), in.next());
        }
        if (op instanceof Op.Debit debit) {
            return new Op.Debit(debit.tokens(), in.next());
        }
        return op instanceof Op.Lock lock ? new Op.Lock(lock.untilNanos(), lock.onlyIfEmpty(), in.text()) : op;
    }

    private static void put(Varints.Out out, Op op, int version) {
        if (op instanceof Op.Take take) {
            out.put(TAKE).put(take.cost()).put(longestWait(take.maxWaitNanos())).put(take.reservedPercent());
        } else if (op instanceof Op.GiveBack giveBack) {
            put(out.put(GIVE_BACK), giveBack.granted(), version)
                    .put(giveBack.cost())
                    .put(giveBack.waitNanos())
                    .put(giveBack.tokens());
        } else if (op instanceof Op.Debit debit) {
            out.put(DEBIT).put(debit.tokens());
        } else if (op instanceof Op.Lease lease) {
            out.put(LEASE).put(lease.tokens()).put(lease.nanos());
        } else if (op instanceof Op.Add add) {
            put(out.put(ADD), add.spent(), version);
        } else if (op instanceof Op.Recall recall) {
            ShareCodec.putUses(out.put(RECALL).put(recall.untilNanos()), recall.uses());
        } else if (op instanceof Op.GiveBackUse use) {
            out.put(GIVE_BACK_USE).put(use.atNanos()).put(use.cost()).put(use.tokens());
        } else if (op instanceof Op.QuotaRefund refund) {
            out.put(QUOTA_REFUND).put(refund.tokens()).put(refund.chargedAtNanos());
        } else if (op instanceof Op.Grant grant) {
            ExtrasCodec.put(out.put(GRANT), grant.grant());
        } else if (op instanceof Op.Announce announce) {
            out.put(ANNOUNCE).put(announce.percents().size());
            announce.percents().forEach(out::put);
            out.put(announce.madeBy());
        } else if (op instanceof Op.Pause pause) {
            out.put(PAUSE).put(pause.untilNanos());
        } else if (op instanceof Op.Lock lock) {
            out.put(LOCK).put(lock.untilNanos()).put(lock.onlyIfEmpty() ? 1 : 0);
        } else {
            out.put(op instanceof Op.Reset ? RESET : op instanceof Op.Unlock ? UNLOCK : READ);
        }
    }

    private static Op op(Varints.In in, long version) {
        int kind = (int) in.next();
        return switch (kind) {
            case TAKE -> new Op.Take(in.next(), longestWait(in), (int) in.next());
            case READ -> new Op.Read();
            case GIVE_BACK -> new Op.GiveBack(state(in, version), in.next(), in.next(), in.next());
            case DEBIT -> new Op.Debit(in.next());
            case LEASE -> new Op.Lease(in.next(), in.next());
            case ADD -> new Op.Add(state(in, version), 0);
            case PAUSE -> new Op.Pause(in.next());
            case RESET -> new Op.Reset();
            case UNLOCK -> new Op.Unlock();
            case RECALL -> new Op.Recall(in.next(), ShareCodec.uses(in));
            case GIVE_BACK_USE -> new Op.GiveBackUse(in.next(), in.next(), in.next());
            case QUOTA_REFUND -> new Op.QuotaRefund(in.next(), in.next());
            case GRANT -> new Op.Grant(ExtrasCodec.mark(in));
            case ANNOUNCE -> new Op.Announce(in.list(() -> (int) in.next()), in.next());
            case LOCK -> new Op.Lock(in.next(), in.next() == 1);
            default -> throw new FormatException("Rate limit step " + kind + " needs a newer release");
        };
    }

    private static Varints.Out put(Varints.Out out, BucketState state, int version) {
        StateCodec.putRates(out, state);
        return version > 1 ? StateCodec.putRest(out, state) : out;
    }

    private static BucketState state(Varints.In in, long version) {
        BucketState rates = StateCodec.rates(in);
        return version > 1 ? StateCodec.withRest(rates, in) : rates;
    }

    /** The usual case, no longest wait, takes one byte. */
    private static long longestWait(long nanos) {
        return nanos == Limit.FOREVER ? 0 : nanos + 1;
    }

    private static long longestWait(Varints.In in) {
        long value = in.next();
        return value == 0 ? Limit.FOREVER : value - 1;
    }
}
