package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.store.BucketKey;
import org.jspecify.annotations.Nullable;

/**
 * A caller's key under one policy.
 *
 * @param first the value of the first source; null if it is missing or an address
 * @param address the caller's address
 */
public record CallerKey(
        BucketKey bucket, @Nullable String first, @Nullable Address address) {

    private static final int MAX_SHOWN = 256;

    /** For people to read. */
    public String text() {
        String text = first != null ? first : address != null ? address.toString() : "";
        return text.length() <= MAX_SHOWN ? text : text.substring(0, MAX_SHOWN);
    }
}
