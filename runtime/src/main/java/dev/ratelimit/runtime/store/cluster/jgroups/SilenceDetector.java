package dev.ratelimit.runtime.store.cluster.jgroups;

import dev.ratelimit.runtime.time.Clock;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Tells a frozen or unreachable member from a slow one, long before the cluster drops it. While somebody waits for a member
 * and keeps asking about it, the member is pinged. Any message from it ends its silence.
 *
 * <p>Silence is added up between two questions, a few milliseconds at a time. So a pause of this node's own does not count
 * against the others. A message that races with a question may be missed; the next ping's answer makes up for it.
 */
final class SilenceDetector {
    private static final long PING_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(15);
    private static final long LONGEST_STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(40);

    private static final class Silence {
        long askedNanos;
        long nanos;

        Silence(long askedNanos) {
            this.askedNanos = askedNanos;
        }
    }

    private final Map<Object, Silence> byMember = new ConcurrentHashMap<>();
    private final Clock clock;
    private final Consumer<Object> ping;

    SilenceDetector(Clock clock, Consumer<Object> ping) {
        this.clock = clock;
        this.ping = ping;
    }

    void heard(Object member) {
        if (byMember.containsKey(member)) {
            byMember.remove(member);
        }
    }

    void keepOnly(Collection<?> members) {
        byMember.keySet().retainAll(members);
    }

    boolean isSilentFor(long nanos, Object member) {
        long now = clock.nanos();
        Silence silence = byMember.computeIfAbsent(member, absent -> new Silence(now - PING_EVERY_NANOS));
        synchronized (silence) {
            long step = now - silence.askedNanos;
            if (silence.nanos < nanos && step >= PING_EVERY_NANOS) {
                silence.askedNanos = now;
                silence.nanos += Math.min(step, LONGEST_STEP_NANOS);
                ping.accept(member);
            }
            return silence.nanos >= nanos;
        }
    }
}
