package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.codec.KeyDigest;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Says whose a lockout is, since a bucket's name is only a digest. It is stored with the lockout while administration is on.
 *
 * @param beginnings a digest of the key's first part, one of its first two parts, and so on
 * @param caller as {@link CallerName#shown}
 */
public record LockoutLabel(String policy, List<String> beginnings, String caller) {

    public static LockoutLabel of(String policy, CallerHints hints, ResolvedCaller caller) {
        List<String> keys = caller.keys();
        return new LockoutLabel(
                policy,
                IntStream.rangeClosed(1, keys.size())
                        .mapToObj(parts -> digest(policy, keys.subList(0, parts)))
                        .toList(),
                CallerName.of(hints.sources(), hints.values() != null, caller).shown());
    }

    /** Empty if the bucket has no lockout with a label. */
    public static Optional<LockoutLabel> in(BucketState state, long nowNanos) {
        String[] fields = state.extras().lockoutLabel().split(" ", 3);
        return fields.length < 3 || state.pausedNanos(nowNanos) == 0
                ? Optional.empty()
                : Optional.of(new LockoutLabel(fields[0], List.of(fields[1].split(",", -1)), fields[2]));
    }

    /** It is part of the stored format. */
    public String text() {
        return policy + " " + String.join(",", beginnings) + " " + caller;
    }

    public boolean beginsWith(List<String> parts) {
        return parts.isEmpty() || beginnings.contains(digest(policy, parts));
    }

    private static String digest(String policy, List<String> parts) {
        KeyDigest digest = KeyDigest.start(policy);
        parts.forEach(part -> digest.text('l', part));
        return Long.toHexString(digest.perKey().high());
    }
}
