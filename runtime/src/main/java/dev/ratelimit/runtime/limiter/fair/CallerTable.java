package dev.ratelimit.runtime.limiter.fair;

import dev.ratelimit.runtime.store.BucketKey;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The callers of one policy on this node, in two bounded tables. A stranger has a place in an array, until another stranger needs it.
 * Only a caller who comes back moves to the regulars, so one-off keys never meet them.
 *
 * <p>It takes no lock. Threads that race for a place may each use an entry of their own for one call.
 */
final class CallerTable {
    /** A regular whose last token has faded below this is forgotten. */
    private static final double LEAST_WORTH = 0.3;

    private final Map<BucketKey, CallerRates> regulars = new ConcurrentHashMap<>();
    private final AtomicReferenceArray<@Nullable CallerRates> strangers;

    /** Keeps callers from choosing keys that share a place. */
    private final long salt;

    private volatile boolean lackedRoom;

    CallerTable(int size, long salt) {
        this.strangers = new AtomicReferenceArray<>(size);
        this.salt = salt | 1;
    }

    CallerRates find(BucketKey key, int round, double lightRate, long nowNanos) {
        CallerRates known = regulars.get(key);
        if (known != null) {
            return known;
        }
        int place = placeOf(key);
        CallerRates stranger = strangers.get(place);
        if (stranger != null && stranger.key.equals(key)) {
            return stranger;
        }
        CallerRates fresh = new CallerRates(key, round);
        if (stranger == null || stranger.isQuiet(lightRate, nowNanos)) {
            strangers.lazySet(place, fresh);
        }
        return fresh;
    }

    /** Null if there is no room. Otherwise the caller's entry, which may be one that came first. */
    @Nullable
    CallerRates addRegular(CallerRates caller) {
        if (regulars.size() >= strangers.length()) {
            lackedRoom = true;
            return regulars.get(caller.key);
        }
        caller.becomeRegular();
        strangers.compareAndSet(placeOf(caller.key), caller, null);
        return Objects.requireNonNullElse(regulars.putIfAbsent(caller.key, caller), caller);
    }

    Collection<CallerRates> regulars() {
        return regulars.values();
    }

    /** Forgets the regulars who have faded, and if others are waiting for room, the least active tenth. */
    void trim() {
        regulars.values().removeIf(caller -> caller.worth() < LEAST_WORTH);
        if (lackedRoom) {
            lackedRoom = false;
            regulars.values().stream()
                    .map(caller -> Map.entry(caller.key, caller.worth()))
                    .sorted(Map.Entry.comparingByValue())
                    .limit(Math.max(0, regulars.size() - strangers.length() * 9 / 10))
                    .forEach(least -> regulars.remove(least.getKey()));
        }
    }

    private int placeOf(BucketKey key) {
        return (int) ((key.high() * salt) >>> 33) % strangers.length();
    }
}
