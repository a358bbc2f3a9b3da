package dev.ratelimit.runtime.admin;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What an operator has asked for cannot be done, and nothing has changed. */
public final class RejectedInput extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final int status;
    private final @Nullable String field;

    /**
     * @param status the one that HTTP has for the cause
     * @param field the input that is at fault, if it is one
     */
    public RejectedInput(int status, @Nullable String field, String cause) {
        super(field == null ? cause : CallerName.shortened(field) + ": " + cause);
        this.status = status;
        this.field = field == null ? null : CallerName.shortened(field);
    }

    public static RejectedInput invalid(@Nullable String field, String cause) {
        return new RejectedInput(400, field, cause);
    }

    /** Runs a parser, and blames the field for what it throws. */
    public static <T> T checking(String field, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw invalid(field, String.valueOf(e.getMessage()));
        }
    }

    public int status() {
        return status;
    }

    public @Nullable String field() {
        return field;
    }
}
