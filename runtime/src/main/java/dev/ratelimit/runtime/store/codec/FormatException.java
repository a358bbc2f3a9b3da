package dev.ratelimit.runtime.store.codec;

/** Stored or received bytes are damaged, or need a newer release. */
public final class FormatException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public FormatException(String message) {
        super(message);
    }
}
