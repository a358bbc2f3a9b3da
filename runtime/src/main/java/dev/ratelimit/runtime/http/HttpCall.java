package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.EntryPoint;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Ticket;
import dev.ratelimit.runtime.time.Clock;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request as an entry point. It opens the request's {@link CallScope}, and writes the limiter's answers into the response.
 *
 * <p>A request moves between threads and may call limited beans in parallel, while a routing context is not safe for threads. So this is
 * found or made under the response's lock, and its own monitor guards the answers.
 */
public final class HttpCall extends HttpOrigin implements EntryPoint {

    private static final String KEY = HttpCall.class.getName();

    private final CallScope scope = CallScope.ofRequest(this, this);

    /** The latest of each policy, so that calls in a loop neither grow the list nor repeat a field. */
    private List<Ticket> latest = List.of();

    private LimitResult.@Nullable Refused refusal;

    /** Made when it first matters how the request ends. */
    private @Nullable HttpEnd end;

    /** The request's URI when the handler for the response's head was added. A reroute drops that handler. */
    private @Nullable String watchedUri;

    /** The answer that a suspended REST handler is waiting for. */
    public volatile @Nullable CompletableFuture<@Nullable RuntimeException> awaited;

    private HttpCall(RoutingContext routing, HttpCalls calls) {
        super(routing, calls);
    }

    public static @Nullable HttpCall ifAny(RoutingContext routing) {
        return routing.get(KEY);
    }

    /** @param finishHead sets the status and headers that a REST implementation would set only after our handler has run */
    public static HttpCall of(RoutingContext routing, HttpCalls calls, Supplier<Runnable> finishHead) {
        // A sub-router wraps the routing context, but not its response.
        synchronized (routing.response()) {
            HttpCall known = ifAny(routing);
            HttpCall call = known != null ? known : new HttpCall(routing, calls);
            String uri = routing.request().uri();
            if (known == null || !Objects.equals(uri, call.watchedUri)) {
                call.watchedUri = uri;
                Runnable finish = finishHead.get();
                routing.put(KEY, call).addHeadersEndHandler(ignored -> call.responding(finish));
            }
            return call;
        }
    }

    public CallScope scope() {
        return scope;
    }

    public synchronized HttpEnd end() {
        end = end != null ? end : new HttpEnd(this, calls.engine());
        return end;
    }

    @Override
    public void watchEnd() {
        end().watch();
    }

    @Override
    public void waits(CompletableFuture<?> answer) {
        end().cancelIfClientLeaves(answer);
    }

    @Override
    public synchronized void answered(LimitResult result) {
        refusal = result instanceof LimitResult.Refused refused ? refused : null;
        if (result instanceof LimitResult.Admitted admitted && latest.isEmpty()) {
            latest = admitted.tickets();
        } else if (result instanceof LimitResult.Admitted admitted) {
            Map<String, Ticket> byPolicy = new LinkedHashMap<>();
            Stream.concat(latest.stream(), admitted.tickets().stream())
                    .forEach(ticket -> byPolicy.put(ticket.policy().name(), ticket));
            latest = List.copyOf(byPolicy.values());
        }
    }

    private void responding(Runnable finishHead) {
        responding();
        List<Ticket> tickets;
        LimitResult.Refused refused;
        synchronized (this) {
            tickets = latest;
            refused = refusal;
        }
        HttpServerResponse response = routing.response();
        boolean awaitsOutcome = scope.awaitsOutcome();
        if (awaitsOutcome || refused != null) {
            finishHead.run();
        }
        if (awaitsOutcome) {
            end().headWritten();
        }
        if (refused != null
                && refused.retryAfterNanos() > 0
                && response.getStatusCode() >= 400
                && !response.headers().contains(QuotaFields.RETRY_AFTER)) {
            response.headers()
                    .set(QuotaFields.RETRY_AFTER, Long.toString(Clock.secondsRoundedUp(refused.retryAfterNanos())));
        }
        QuotaFields.write(response.headers(), tickets, refused, calls.engine().clock());
    }
}
