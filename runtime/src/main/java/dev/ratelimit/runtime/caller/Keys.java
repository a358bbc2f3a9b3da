package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.config.KeySource;
import dev.ratelimit.runtime.config.PolicySpec;
import dev.ratelimit.runtime.store.BucketKey;
import io.vertx.ext.web.RoutingContext;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Makes one policy's caller keys. A part that is missing is replaced by the address, and never by no limit. */
final class Keys {

    /** Normalizing is slow on long text, and a name is not this long. Longer keys count by their beginning. */
    private static final int MAX_NORMALIZED = 1024;

    private static final int RECENT_KEYS = 64;
    private static final int MAX_RECENT_LENGTH = 256;
    private static final int REMEMBER_ONE_IN = 32;

    /** The digest of a key with one part. */
    private record Recent(KeySource source, Object part, BucketKey bucket) {}

    /** Spares a flood its hashing. Threads race for the slots, which does no harm since what they hold never changes. */
    private final @Nullable Recent[] recent = new Recent[RECENT_KEYS];

    private final PolicySpec policy;
    private final int ipv6Prefix;

    Keys(PolicySpec policy, int ipv6Prefix) {
        this.policy = policy;
        this.ipv6Prefix = ipv6Prefix;
    }

    /** @param fromBeans what the key beans answered, by identifier */
    CallerKey key(Given given, Origin origin, User user, Map<String, String> fromBeans) {
        List<KeySource> sources = given.sources();
        // Looking values up runs other people's code, which must not happen while the thread's digest is in use.
        @Nullable String[] values = new String[sources.size()];
        Address address = given.address();
        boolean needsAddress = false;
        for (int i = 0; i < values.length; i++) {
            KeySource source = sources.get(i);
            if (given.values() != null && source.kind() == KeySource.Kind.IP) {
                address = Address.parse(given.values().get(i));
            } else if (given.values() != null) {
                values[i] = clean(given.values().get(i));
            } else if (given.address() == null) {
                values[i] = clean(lookUp(source, given, origin, user, fromBeans));
            }
            needsAddress |= values[i] == null;
        }
        if (needsAddress && address == null) {
            address = origin.address();
        }
        return new CallerKey(bucket(sources, values, address), values[0], address);
    }

    private BucketKey bucket(List<KeySource> sources, @Nullable String[] values, @Nullable Address address) {
        Object part = values[0] != null ? values[0] : address;
        if (values.length > 1 || part == null || (part instanceof String text && text.length() > MAX_RECENT_LENGTH)) {
            return digest(sources, values, address);
        }
        int slot = part.hashCode() & (RECENT_KEYS - 1);
        Recent known = recent[slot];
        if (known != null && known.part.equals(part) && known.source.equals(sources.get(0))) {
            return known.bucket;
        }
        BucketKey bucket = digest(sources, values, address);
        // Only now and then, since a write costs every other core its copy of the slots. A flood is soon caught.
        if (ThreadLocalRandom.current().nextInt(REMEMBER_ONE_IN) == 0) {
            recent[slot] = new Recent(sources.get(0), part, bucket);
        }
        return bucket;
    }

    private BucketKey digest(List<KeySource> sources, @Nullable String[] values, @Nullable Address address) {
        KeyDigest digest = KeyDigest.start(policy.name());
        for (int i = 0; i < values.length; i++) {
            String value = values[i];
            if (value != null) {
                add(digest, sources.get(i), value);
            } else if (address != null) {
                digest.address(address.grouped(ipv6Prefix));
            } else {
                digest.text('n', "");
            }
        }
        return digest.perKey();
    }

    /** The value as it is compared, or null if there is nothing to it. */
    @Nullable
    String clean(@Nullable String value) {
        if (value != null && policy.normalizeKey()) {
            String text = value.strip();
            text = Normalizer.normalize(
                    text.substring(0, Math.min(text.length(), MAX_NORMALIZED)), Normalizer.Form.NFKC);
            value = text.strip()
                    .toLowerCase(Locale.ROOT)
                    .toUpperCase(Locale.ROOT)
                    .toLowerCase(Locale.ROOT);
        }
        return value == null || value.isBlank() ? null : value;
    }

    private static void add(KeyDigest digest, KeySource source, String value) {
        char tag =
                switch (source.kind()) {
                    case USER_OR_IP, USER, IP -> 'u';
                    case BASIC_USER -> 'b';
                    case HEADER -> 'h';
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
            KeySource source, Given given, Origin origin, User user, Map<String, String> fromBeans) {
        RoutingContext request = origin.request();
        return switch (source.kind()) {
            case USER_OR_IP, USER -> user.name();
            case IP -> null;
            case BASIC_USER -> request == null ? null : basicUser(request);
            case HEADER -> request == null ? null : request.request().getHeader(source.name());
            case CLAIM -> user.claim(source.name());
            case ARGUMENT -> given.argument();
            case BEAN -> fromBeans.get(source.name());
        };
    }

    /** The name that Basic authentication is about to check: that of the first such header. */
    private static @Nullable String basicUser(RoutingContext request) {
        String prefix = "basic ";
        for (String header : request.request().headers().getAll("Authorization")) {
            if (header.regionMatches(true, 0, prefix, 0, prefix.length())) {
                try {
                    byte[] decoded = Base64.getDecoder().decode(header.substring(prefix.length()));
                    String credentials = new String(decoded, StandardCharsets.UTF_8);
                    return credentials.substring(0, Math.max(0, credentials.indexOf(':')));
                } catch (IllegalArgumentException notBase64) {
                    return null;
                }
            }
        }
        return null;
    }
}
