package dev.ratelimit.runtime.http;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.caller.InvalidCallException;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An RFC 9457 problem. Only its detail may hold text that JSON needs to escape.
 *
 * @param retryAfterSeconds 0 if waiting will not help
 */
public record Problem(int status, String detail, String policy, long retryAfterSeconds) {

    public static final String MEDIA_TYPE = "application/problem+json";

    public static Problem of(Refusal refusal) {
        String detail =
                switch (refusal.reason()) {
                    case EXHAUSTED -> "The rate limit is used up. Try again later.";
                    case NEVER_FITS -> "The request costs more than the rate limit can ever admit.";
                    case BLOCKED -> "The caller is blocked.";
                    case UNAVAILABLE -> "The rate limit cannot be checked at the moment.";
                };
        long retryAfter =
                QuotaFields.seconds(refusal.retryAfter().orElse(Duration.ZERO).toNanos());
        return new Problem(refusal.status(), detail, refusal.policy(), retryAfter);
    }

    public static Problem of(InvalidCallException invalid) {
        return new Problem(400, invalid.getMessage() + ".", invalid.policy(), 0);
    }

    /** Null unless the failure is a refusal or an invalid call. */
    public static @Nullable Problem ofFailure(@Nullable Throwable failure) {
        if (failure instanceof RateLimitExceededException refused) {
            return of(refused.refusal());
        }
        return failure instanceof InvalidCallException invalid ? of(invalid) : null;
    }

    public byte[] json() {
        String title = HttpResponseStatus.valueOf(status).reasonPhrase();
        return ("{\"type\":\"about:blank\",\"title\":\"" + title + "\",\"status\":" + status + ",\"detail\":\""
                        + String.valueOf(JsonStringEncoder.getInstance().quoteAsString(detail)) + "\",\"policy\":\""
                        + policy + "\"}")
                .getBytes(StandardCharsets.UTF_8);
    }

    /** Answers a request that no REST implementation is handling. */
    public void send(RoutingContext routing) {

        if (retryAfterSeconds > 0) {
            routing.response().headers().set(QuotaFields.RETRY_AFTER, Long.toString(retryAfterSeconds));
        }
        Responses.send(routing, status, MEDIA_TYPE, Buffer.buffer(json()));
    }
}
