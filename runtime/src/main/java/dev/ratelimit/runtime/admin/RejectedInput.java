package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.runtime.caller.CallerName;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says what is wrong with an operator's input. */
public final class RejectedInput {

    private RejectedInput() {}

    public static RateLimitAdminException invalid(@Nullable String field, String cause) {
        return new RateLimitAdminException(400, field == null ? null : CallerName.shortened(field), cause);
    }

    /** Runs a parser, and blames the field for what it throws. */
    public static <T> T checking(String field, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw invalid(field, String.valueOf(e.getMessage()));
        }
    }
}
