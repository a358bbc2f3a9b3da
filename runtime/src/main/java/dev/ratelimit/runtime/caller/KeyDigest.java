package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.store.BucketKey;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * Makes a bucket's name: the first 128 bits of a SHA-256 over the policy and the key's parts, each tagged with its
 * source and length so that no two keys read alike. It is part of the stored format. Each thread reuses one, from {@link
 * #start} to the result.
 */
public final class KeyDigest {

    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(() -> {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    });

    private final MessageDigest digest = SHA_256.get();

    private KeyDigest() {}

    static KeyDigest start(String policy) {
        KeyDigest key = new KeyDigest();
        key.digest.reset();
        return key.text('p', policy);
    }

    public static BucketKey global(String policy) {
        ByteBuffer bytes = ByteBuffer.wrap(start(policy).digest.digest());
        return BucketKey.global(bytes.getLong(0), bytes.getLong(8));
    }

    KeyDigest text(char tag, String value) {
        byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
        digest.update(
                ByteBuffer.allocate(5).put((byte) tag).putInt(bytes.length).array());
        digest.update(bytes);
        return this;
    }

    KeyDigest address(Address address) {
        digest.update(ByteBuffer.allocate(17)
                .put((byte) 'a')
                .putLong(address.high())
                .putLong(address.low())
                .array());
        return this;
    }

    BucketKey perKey() {
        ByteBuffer bytes = ByteBuffer.wrap(digest.digest());
        return BucketKey.perKey(bytes.getLong(0), bytes.getLong(8));
    }
}
