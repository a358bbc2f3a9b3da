package dev.ratelimit.runtime.store.codec;

import dev.ratelimit.runtime.store.BucketKey;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;

/**
 * Makes a bucket's name: the first 128 bits of a SHA-256 over the policy and the key's parts, each tagged with its
 * source and length so that no two keys read alike. It is part of the stored format.
 *
 * <p>Each thread reuses one, from {@link #start} to the result. The parts of a usual key are gathered in a buffer and
 * hashed in one call.
 */
public final class KeyDigest {

    private static final ThreadLocal<KeyDigest> OF_THREAD = ThreadLocal.withInitial(KeyDigest::new);
    private static final int ADDRESS_BYTES = 17;
    private static final int HEAD_BYTES = 5;

    private final ByteBuffer buffer = ByteBuffer.allocate(128);
    private final MessageDigest sha256;

    private KeyDigest() {
        try {
            sha256 = MessageDigest.getInstance("SHA-256");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public static KeyDigest start(String policy) {
        KeyDigest key = OF_THREAD.get();
        key.sha256.reset();
        key.buffer.clear();
        return key.text('p', policy);
    }

    public static BucketKey global(String policy) {
        ByteBuffer hash = start(policy).finish();
        return BucketKey.global(hash.getLong(0), hash.getLong(8));
    }

    public KeyDigest text(char tag, String value) {
        byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
        room(HEAD_BYTES).put((byte) tag).putInt(bytes.length);
        if (bytes.length <= buffer.remaining()) {
            buffer.put(bytes);
        } else {
            flush();
            sha256.update(bytes);
        }
        return this;
    }

    public KeyDigest address(long high, long low) {
        room(ADDRESS_BYTES).put((byte) 'a').putLong(high).putLong(low);
        return this;
    }

    public BucketKey perKey() {
        ByteBuffer hash = finish();
        return BucketKey.perKey(hash.getLong(0), hash.getLong(8));
    }

    private ByteBuffer finish() {
        flush();
        try {
            sha256.digest(buffer.array(), 0, buffer.capacity());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        return buffer;
    }

    private ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            flush();
        }
        return buffer;
    }

    private void flush() {
        sha256.update(buffer.array(), 0, buffer.position());
        buffer.clear();
    }
}
