package dev.ratelimit.runtime.http;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.ratelimit.InvalidCallException;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.Refusal;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.store.Causes;
import dev.ratelimit.runtime.time.Clock;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A refusal or an invalid call as a client is told of it: over HTTP as an RFC 9457 problem, and over gRPC as a status. Only its detail
 * may hold text that JSON needs to escape.
 *
 * @param policy null if no call was refused, but a count could not be read or changed
 * @param kind null for an invalid call
 * @param retryAfter zero if waiting will not help
 */
public record Problem(
        int status, String detail, @Nullable String policy, Refusal.@Nullable Kind kind, Duration retryAfter) {

    public static final String GRPC_PUSHBACK = "grpc-retry-pushback-ms";
    public static final String MEDIA_TYPE = "application/problem+json";

    static final Problem STORE_UNAVAILABLE = new Problem(
            503, "The rate limit cannot be checked at the moment.", null, Refusal.Kind.STORE, Duration.ZERO);

    public static Problem of(Refusal refusal) {
        String detail =
                switch (refusal.reason()) {
                    case EXHAUSTED -> "The rate limit is used up. Try again later.";
                    case NEVER_FITS -> "The request costs more than the rate limit can ever admit.";
                    case BLOCKED -> "The caller is blocked.";
                    case UNAVAILABLE -> STORE_UNAVAILABLE.detail;
                };
        return new Problem(
                refusal.status(),
                detail,
                refusal.policy(),
                refusal.kind(),
                refusal.retryAfter().orElse(Duration.ZERO));
    }

    public static Problem of(InvalidCallException invalid) {
        return new Problem(400, invalid.getMessage() + ".", invalid.policy(), null, Duration.ZERO);
    }

    /** Null unless the failure or one of its causes is a refusal, an invalid call or an unavailable store. */
    public static @Nullable Problem ofCause(@Nullable Throwable failure) {
        RateLimitExceededException refused = Causes.find(failure, RateLimitExceededException.class);
        InvalidCallException invalid = Causes.find(failure, InvalidCallException.class);
        if (refused != null) {
            return of(refused.refusal());
        }
        if (invalid != null) {
            return of(invalid);
        }
        return Causes.find(failure, StoreUnavailableException.class) != null ? STORE_UNAVAILABLE : null;
    }

    public long retryAfterSeconds() {
        return Clock.secondsRoundedUp(retryAfter.toNanos());
    }

    /** {@code INVALID_ARGUMENT}, {@code UNAVAILABLE} or {@code RESOURCE_EXHAUSTED}. */
    public int grpcStatus() {
        return kind == null ? 3 : status == HttpResponseStatus.SERVICE_UNAVAILABLE.code() ? 14 : 8;
    }

    /** The milliseconds to wait, which gRPC's clients read as 32 bits; -1 for no retry; null to leave it to the client. */
    public @Nullable String grpcPushback() {
        if (retryAfter.isZero()) {
            return kind == null || kind == Refusal.Kind.STORE ? null : "-1";
        }
        return Long.toString(
                Math.min(Integer.MAX_VALUE, retryAfter.plusNanos(999_999).toMillis()));
    }

    static boolean isGrpc(RoutingContext routing) {
        String type = routing.request().getHeader(HttpHeaders.CONTENT_TYPE);
        return type != null && type.startsWith("application/grpc");
    }

    public byte[] json() {
        String title = HttpResponseStatus.valueOf(status).reasonPhrase();
        return ("{\"type\":\"about:blank\",\"title\":\"" + title + "\",\"status\":" + status + ",\"detail\":\""
                        + String.valueOf(JsonStringEncoder.getInstance().quoteAsString(detail))
                        + (policy == null ? "" : "\",\"policy\":\"" + policy)
                        + (kind == null ? "" : "\",\"kind\":\"" + kind) + "\"}")
                .getBytes(StandardCharsets.UTF_8);
    }

    /** Answers a request that no REST implementation is handling. */
    public void send(RoutingContext routing) {

        MultiMap headers = routing.response().headers();
        if (isGrpc(routing)) {
            headers.set("grpc-status", Integer.toString(grpcStatus()));
            headers.set(
                    "grpc-message",
                    URLEncoder.encode(detail, StandardCharsets.UTF_8).replace("+", "%20"));
            Optional.ofNullable(grpcPushback()).ifPresent(pushback -> headers.set(GRPC_PUSHBACK, pushback));
            Responses.send(routing, 200, routing.request().getHeader(HttpHeaders.CONTENT_TYPE), null);
            return;
        }
        if (!retryAfter.isZero()) {
            headers.set(QuotaFields.RETRY_AFTER, Long.toString(retryAfterSeconds()));
        }
        Responses.send(routing, status, MEDIA_TYPE, Buffer.buffer(json()));
    }
}
