package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.entry.CallContext;
import dev.ratelimit.runtime.entry.RequestCharges;
import dev.ratelimit.runtime.limiter.LimitResult;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request as the limiter sees it. It connects the request's {@link RequestCharges} to its response.
 *
 * <p>A request moves between threads and may call limited beans in parallel, while a routing context is not safe for
 * threads. So this is found or made under a lock, and the handler that watches the connection is added on the
 * request's own event loop. Only the request's own checks, which come one after another, add the other handlers.
 */
public final class HttpCallContext extends HttpOrigin implements CallContext {
    private static final String KEY = HttpCallContext.class.getName();

    private final RequestCharges charges = new RequestCharges();

    /** The calls that wait. One end handler serves them all, so that a long request keeps nothing of past calls. */
    private @Nullable Set<CompletableFuture<?>> waiting;

    private boolean watchesEnd;

    private volatile boolean deniedWithoutCredentials;

    /** The result that a suspended handler is waiting for. */
    public volatile @Nullable CompletableFuture<LimitResult> awaited;

    /** Asks Quarkus REST about a refusal's response, which it writes only after our handler has run. */
    public volatile @Nullable BooleanSupplier lacksRetryAfter;

    private HttpCallContext(RoutingContext routing, HttpCallContexts contexts) {
        super(routing, contexts);
    }

    public static @Nullable HttpCallContext ifAny(RoutingContext routing) {
        return routing.get(KEY);
    }

    static HttpCallContext of(RoutingContext routing, HttpCallContexts contexts) {
        // A sub-router wraps the routing context, but not its response.
        synchronized (routing.response()) {
            HttpCallContext known = ifAny(routing);
            if (known != null) {
                return known;
            }
            HttpCallContext context = new HttpCallContext(routing, contexts);
            routing.put(KEY, context);
            routing.addHeadersEndHandler(ignored -> context.responding());
            return context;
        }
    }

    @Override
    public RequestCharges charges() {
        return charges;
    }

    @Override
    public void note(LimitResult result, boolean endpoint) {
        charges.note(result, endpoint);
        if (result instanceof LimitResult.Refused) {
            lacksRetryAfter = lacksRetryAfter != null ? lacksRetryAfter : contexts.lacksRetryAfter();
            if (endpoint) {
                abandon();
            }
        }
    }

    @Override
    public void watchEnd() {
        if (!watchesEnd) {
            watchesEnd = true;
            // A response that the client abandons never reaches its end, and so stays charged.
            routing.addBodyEndHandler(ignored -> ended());
            // A reroute drops the handler above.
            RequestEnd.watch(routing, () -> {
                if (routing.response().ended()) {
                    ended();
                } else {
                    over();
                }
            });
        }
    }

    @Override
    public void abandon() {
        charges.abandon(loginFailed());
    }

    @Override
    @SuppressWarnings("CollectionUndefinedEquality")
    public void cancelOnDisconnect(CompletableFuture<?> call) {
        Set<CompletableFuture<?>> calls;
        boolean first;
        synchronized (this) {
            first = waiting == null;
            calls = waiting = waiting != null ? waiting : ConcurrentHashMap.newKeySet(2);
        }
        calls.add(call);
        call.whenComplete((done, failure) -> calls.remove(call));
        if (first || routing.response().closed()) {
            RequestEnd.watch(routing, () -> {
                if (!routing.response().ended()) {
                    calls.forEach(each -> each.cancel(false));
                }
            });
        }
    }

    @Override
    void responding() {
        super.responding();
        HttpServerResponse response = routing.response();
        LimitResult.Refused refusal = charges.refusal();
        if (refusal != null
                && refusal.retryAfterNanos() > 0
                && !response.headers().contains(QuotaFields.RETRY_AFTER)) {
            BooleanSupplier lacks = lacksRetryAfter;
            if (lacks != null ? lacks.getAsBoolean() : response.getStatusCode() >= 400) {
                response.headers()
                        .set(QuotaFields.RETRY_AFTER, Long.toString(QuotaFields.seconds(refusal.retryAfterNanos())));
            }
        }
        QuotaFields.write(response.headers(), charges.latestPermits(), refusal, contexts.clock());
    }

    /** Quarkus has denied the request, which carried no credentials. It says so before or just after the response ends. */
    void deniedWithoutCredentials() {
        deniedWithoutCredentials = true;
        if (routing.response().ended()) {
            forgiveChallenge();
        }
    }

    /** It may run twice, which changes nothing. */
    private void ended() {
        if (loginFailed()) {
            charges.markFailed();
        }
        forgiveChallenge();
        charges.ended(routing.response().getStatusCode());
        over();
    }

    private void forgiveChallenge() {
        if (deniedWithoutCredentials && isChallenge() && !loginFailed()) {
            charges.challenged();
        }
    }

    /** What is still charged then is a failure, so a challenge first gets the time to be forgiven. */
    private void over() {
        if (isChallenge() && !loginFailed()) {
            RequestEnd.contextOf(routing).runOnContext(later -> charges.over());
        } else {
            charges.over();
        }
    }

    private boolean isChallenge() {
        return routing.response().headWritten() && routing.response().headers().contains("WWW-Authenticate");
    }
}
