package dev.ratelimit;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@link RateLimitAdmin} cannot do what it was asked to, and has changed nothing. */
public final class RateLimitAdminException extends IllegalArgumentException {

    private static final long serialVersionUID = 1L;

    private final int status;
    private final @Nullable String field;

    public RateLimitAdminException(int status, @Nullable String field, String cause) {
        super(field == null ? cause : field + ": " + cause);
        this.status = status;
        this.field = field;
    }

    /** The HTTP status with which the administration routes answer the same mistake. */
    public int status() {
        return status;
    }

    /** The input that is at fault, such as {@code per-key}. */
    public Optional<String> field() {
        return Optional.ofNullable(field);
    }
}
