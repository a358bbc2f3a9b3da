package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.policy.Credentials;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.codec.KeyDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Makes callers' keys. A part that is missing is replaced by the address, and never by no limit. */
final class Keys {

    private static final int RECENT_KEYS = 256;
    private static final int MAX_RECENT_LENGTH = 256;
    private static final int REMEMBER_ONE_IN = 32;

    /** The digest of a key with one part. */
    private record Recent(String policy, KeySource source, Object part, BucketKey bucket) {}

    /** Spares a flood its hashing. Threads race for the slots, which does no harm since what they hold never changes. */
    private final @Nullable Recent[] recent = new Recent[RECENT_KEYS];

    /** Of the keys in those slots. Most keys are in none, and this tells without fetching the slot's key from memory. */
    private final int[] recentHashes = new int[RECENT_KEYS];

    private final int ipv6Prefix;

    Keys(int ipv6Prefix) {
        this.ipv6Prefix = ipv6Prefix;
    }

    /**
     * The caller, with the policy's {@code per-key} limits.
     *
     * @param fromBeans what the key beans answered, by identifier
     */
    ResolvedCaller caller(Policy policy, CallerHints hints, Origin origin, User user, Map<String, String> fromBeans) {
        List<KeySource> sources = hints.sources();
        // Looking values up runs other people's code, which must not happen while the thread's digest is in use.
        @Nullable String[] values = new String[sources.size()];
        Address address = hints.address();
        boolean needsAddress = false;
        KeySource missing = null;
        for (int i = 0; i < values.length; i++) {
            KeySource source = sources.get(i);
            if (hints.values() != null && source.kind() == KeySource.Kind.IP) {
                String given = hints.values().get(i);
                address = given == null ? address : Address.parse(given);
            } else if (hints.values() != null) {
                values[i] = source.clean(hints.values().get(i), policy.normalizeKey());
            } else if (hints.address() == null) {
                values[i] = source.clean(lookUp(source, hints, origin, user, fromBeans), policy.normalizeKey());
            }
            needsAddress |= values[i] == null;
            boolean mayBeAddress = source.kind() == KeySource.Kind.IP
                    || source.kind() == KeySource.Kind.USER_OR_IP
                    || hints.address() != null;
            missing = missing == null && values[i] == null && !mayBeAddress ? source : missing;
        }
        if (needsAddress && address == null) {
            address = origin.address();
        }
        BucketKey bucket = bucket(policy.name(), sources, values, address);
        return new ResolvedCaller(
                bucket,
                Arrays.<@Nullable String>asList(values),
                address,
                missing,
                policy.perKeyLimits(),
                null,
                ResolvedCaller.Unknown.NOTHING,
                false);
    }

    private BucketKey bucket(
            String policy, List<KeySource> sources, @Nullable String[] values, @Nullable Address address) {
        Object part = values[0] != null ? values[0] : address;
        if (values.length > 1 || part == null || (part instanceof String text && text.length() > MAX_RECENT_LENGTH)) {
            return digest(policy, sources, values, address);
        }
        int hash = part.hashCode() ^ policy.hashCode();
        int slot = hash & (RECENT_KEYS - 1);
        Recent known = recentHashes[slot] == hash ? recent[slot] : null;
        if (known != null
                && known.part.equals(part)
                && known.policy.equals(policy)
                && known.source.equals(sources.get(0))) {
            return known.bucket;
        }
        BucketKey bucket = digest(policy, sources, values, address);
        // Only now and then, since a write costs every other core its copy of the slots. A flood is soon caught.
        if (ThreadLocalRandom.current().nextInt(REMEMBER_ONE_IN) == 0) {
            recent[slot] = new Recent(policy, sources.get(0), part, bucket);
            recentHashes[slot] = hash;
        }
        return bucket;
    }

    private BucketKey digest(
            String policy, List<KeySource> sources, @Nullable String[] values, @Nullable Address address) {
        KeyDigest digest = KeyDigest.start(policy);
        for (int i = 0; i < values.length; i++) {
            String value = values[i];
            if (value != null) {
                add(digest, sources.get(i), value);
            } else if (address != null) {
                Address grouped = address.grouped(ipv6Prefix);
                digest.address(grouped.high(), grouped.low());
            } else {
                digest.text('n', "");
            }
        }
        return digest.perKey();
    }

    private static void add(KeyDigest digest, KeySource source, String value) {
        char tag =
                switch (source.kind()) {
                    case USER_OR_IP, USER, IP -> 'u';
                    case BASIC_USER -> 'b';
                    case HEADER -> 'h';
                    case QUERY -> 'q';
                    case COOKIE -> 'o';
                    case PATH -> 't';
                    case CLAIM -> 'c';
                    case ARGUMENT -> 'k';
                    case BEAN -> 'r';
                };
        if (!source.name().isEmpty()) {
            digest.text('s', source.name());
        }
        digest.text(tag, value);
    }

    private static @Nullable String lookUp(
            KeySource source, CallerHints hints, Origin origin, User user, Map<String, String> fromBeans) {

        return switch (source.kind()) {
            case USER_OR_IP, USER -> user.name();
            case IP -> null;
            case BASIC_USER -> Credentials.basicUser(origin.headers("Authorization"));
            case HEADER -> header(origin, source);
            case QUERY, COOKIE, PATH -> parameter(source, hints, origin);
            case CLAIM -> user.claim(source.name());
            case ARGUMENT -> hints.argument();
            case BEAN -> fromBeans.get(source.name());
        };
    }

    /** Of several credentials, the limiter cannot tell which one authentication will take. */
    private static @Nullable String header(Origin origin, KeySource source) {
        List<String> values = origin.headers(source.name());
        return values.isEmpty() || (values.size() > 1 && source.holdsCredentials()) ? null : values.get(0);
    }

    private static @Nullable String parameter(KeySource source, CallerHints hints, Origin origin) {
        String sent = origin.parameter(source);
        return sent == null || sent.isBlank() ? null : hints.converted().getOrDefault(source, sent);
    }
}
