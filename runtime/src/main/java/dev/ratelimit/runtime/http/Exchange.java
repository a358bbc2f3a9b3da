package dev.ratelimit.runtime.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.config.PolicySpec;
import dev.ratelimit.runtime.gate.Demand;
import dev.ratelimit.runtime.gate.Denial;
import dev.ratelimit.runtime.gate.Holding;
import dev.ratelimit.runtime.gate.Pass;
import dev.ratelimit.runtime.gate.Site;
import dev.ratelimit.runtime.gate.Verdict;
import dev.ratelimit.runtime.gate.Visit;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request's account with the limiter: what it has paid or was refused, which its response then states and settles.
 *
 * <p>A request moves between threads and may call limited beans in parallel, so the monitor guards what it collects.
 */
public final class Exchange extends Sender implements Visit {

    private static final String KEY = Exchange.class.getName();

    private final List<Holding> paid = new ArrayList<>(2);
    private List<Holding> others = List.of();
    private @Nullable Denial denial;
    private boolean failed;
    private @Nullable CompletableFuture<Boolean> responded;
    /** The verdict that a suspended handler is waiting for. */
    volatile @Nullable CompletableFuture<Verdict> awaited;

    /** Asks Quarkus REST about a refusal's response, which it writes only after our handler has run. */
    volatile @Nullable BooleanSupplier lacksRetryAfter;

    private Exchange(RoutingContext routing, HttpVisits visits) {
        super(routing, visits);
    }

    static @Nullable Exchange ifAny(RoutingContext routing) {
        return routing.get(KEY);
    }

    static Exchange of(RoutingContext routing, HttpVisits visits) {
        Exchange known = ifAny(routing);
        if (known != null) {
            return known;
        }
        Exchange exchange = new Exchange(routing, visits);
        routing.put(KEY, exchange);
        routing.addHeadersEndHandler(ignored -> exchange.responding());
        return exchange;
    }

    @Override
    public Origin unobtrusive() {
        return new Bystander(this, visits);
    }

    @Override
    public synchronized List<Demand> unpaid(List<Demand> demands) {
        if (paid.isEmpty()) {
            return demands;
        }
        List<Demand> unpaid = new ArrayList<>(0);
        for (Demand demand : demands) {
            long owed = demand.cost();
            for (Holding holding : paid) {
                owed -= holding.countsTowards(demand) ? holding.cost() : 0;
            }
            if (owed > 0) {
                unpaid.add(demand.withCost(owed));
            }
        }
        return unpaid;
    }

    @Override
    public synchronized boolean hasPaidFor(Site endpoint) {
        if (paid.size() != endpoint.uses().size() || endpoint.countsFailures()) {
            return false;
        }
        for (int i = 0; i < paid.size(); i++) {
            if (!endpoint.uses().get(i).isPaidBy(paid.get(i))) {
                return false;
            }
        }
        return true;
    }

    @Override
    public synchronized void note(Verdict verdict, boolean endpoint) {
        if (verdict instanceof Pass pass && endpoint) {
            paid.addAll(pass.holdings());
            watchForSuccess(pass);
        } else if (verdict instanceof Pass pass) {
            others = withLatest(others, pass.holdings());
            denial = null;
        } else {
            denial = (Denial) verdict;
            lacksRetryAfter = lacksRetryAfter != null ? lacksRetryAfter : visits.lacksRetryAfter();
            if (endpoint) {
                release();
            }
        }
    }

    /** A response that the client abandons never reaches its end, and so stays charged. */
    private void watchForSuccess(Pass pass) {
        for (int i = 0; i < pass.holdings().size(); i++) {
            if (pass.holdings().get(i).guard().spec().countFailures()) {
                routing.addBodyEndHandler(ignored -> ended());
                return;
            }
        }
    }

    /**
     * The request is refused before its endpoint ran, so what it paid at earlier checks goes back; unless a password has
     * been tried meanwhile, which is what those checks are there to count.
     */
    synchronized void release() {
        if (!loginFailed()) {
            new Pass(paid).release();
        }
        paid.clear();
    }

    @Override
    public synchronized @Nullable Pass paid() {
        return paid.isEmpty() ? null : new Pass(List.copyOf(paid));
    }

    @Override
    public synchronized void failed() {
        failed = true;
    }

    @Override
    public void cancelOnDisconnect(CompletableFuture<?> waiting) {
        visits.onContextOf(routing, () -> {
            if (routing.response().closed() && !routing.response().ended()) {
                waiting.cancel(false);
            } else if (!routing.response().ended() && !waiting.isDone()) {
                routing.addEndHandler(end -> {
                    if (end.failed() && !routing.response().ended()) {
                        waiting.cancel(false);
                    }
                });
            }
        });
    }

    /** Completes as the response's head is written. */
    synchronized CompletableFuture<Boolean> responded() {
        if (responded == null) {
            responded = routing.response().headWritten() ? completedFuture(true) : new CompletableFuture<>();
        }
        return responded;
    }

    private synchronized void responding() {
        if (responded != null) {
            responded.complete(true);
        }
        HttpServerResponse response = routing.response();
        if (denial != null && denial.refused().retryAfterNanos() > 0) {
            BooleanSupplier lacks = lacksRetryAfter;
            if (!response.headers().contains(QuotaFields.RETRY_AFTER)
                    && (lacks != null ? lacks.getAsBoolean() : response.getStatusCode() >= 400)) {
                long seconds = QuotaFields.seconds(denial.refused().retryAfterNanos());
                response.headers().set(QuotaFields.RETRY_AFTER, Long.toString(seconds));
            }
        }
        List<Holding> shown = paid.size() <= 1 && others.isEmpty() ? paid : withLatest(paid, others);
        QuotaFields.write(response.headers(), shown, denial, visits.clock());
    }

    private synchronized void ended() {
        int status = routing.response().getStatusCode();
        for (Holding holding : paid) {
            PolicySpec policy = holding.guard().spec();
            if (policy.countFailures() && !isFailure(status, policy)) {
                holding.settle(0);
            }
        }
    }

    private boolean isFailure(int status, PolicySpec policy) {
        return failed || status >= 500 || policy.failureStatuses().contains(status) || loginFailed();
    }

    /** One holding for each policy, so that calls in a loop neither grow the list nor repeat a field. */
    private static List<Holding> withLatest(List<Holding> earlier, List<Holding> later) {
        Map<String, Holding> latest = new LinkedHashMap<>();
        Stream.concat(earlier.stream(), later.stream())
                .forEach(holding -> latest.put(holding.guard().name(), holding));
        return List.copyOf(latest.values());
    }
}
