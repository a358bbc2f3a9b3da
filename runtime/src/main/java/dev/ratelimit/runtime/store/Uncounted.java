package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Settles a call that {@code on-store-failure=allow} has let through, and that no bucket has counted. */
public record Uncounted(LongConsumer givenBack) implements Decision.Issuer {
    public static Decision.Granted grant(long cost, InProgress held) {
        return new Decision.Granted(
                Limits.UNLIMITED,
                new Bucket(null, Limits.UNLIMITED, 0).state(),
                cost,
                0,
                new Uncounted(tokens -> {}),
                held);
    }

    @Override
    public @Nullable Op giveBack(Op.GiveBack giveBack) {
        givenBack.accept(giveBack.tokens());
        return null;
    }

    @Override
    public @Nullable Op debit(Op.Debit debit) {
        return null;
    }
}
