package dev.ratelimit.runtime.http;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.gate.Demand;
import dev.ratelimit.runtime.gate.Resumer;
import dev.ratelimit.runtime.gate.Verdict;
import dev.ratelimit.runtime.gate.Waits;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.ConfigProvider;

/**
 * Applies {@code paths} policies as router filters: after CORS, so that a refusal has its headers, and before
 * authentication, so that wrong passwords count. A policy that needs the user comes right after authentication instead.
 * An application without such policies gets no filter.
 */
@Singleton
public class PathFilters {

    private static final int BEFORE_AUTHENTICATION = 250;
    private static final int AFTER_AUTHENTICATION = 150;

    private final Engine engine;
    private final HttpVisits visits;
    private final HttpLayout layout = HttpLayout.of(ConfigProvider.getConfig());

    PathFilters(Engine engine, HttpVisits visits) {
        this.engine = engine;
        this.visits = visits;
    }

    void register(@Observes Filters filters) {
        engine.guards().all().stream()
                .filter(guard -> guard.active() && !guard.spec().paths().isEmpty())
                .map(guard -> PathRule.of(guard, layout.root()))
                .collect(Collectors.groupingBy(PathRule::needsUser))
                .forEach((needUser, rules) -> filters.register(
                        routing -> check(rules, routing), needUser ? AFTER_AUTHENTICATION : BEFORE_AUTHENTICATION));
    }

    private void check(List<PathRule> rules, RoutingContext routing) {
        Set<String> paths = layout.pathsOf(routing);
        String method = routing.request().method().name();
        // Quarkus checks credentials on health and metrics too, so wrong ones count even there.
        boolean operational = layout.areOperational(paths);
        boolean guess = operational && routing.request().headers().contains("Authorization");
        List<Demand> demands = rules.stream()
                .filter(rule ->
                        !operational || (guess && rule.demand().guard().spec().countFailures()))
                .filter(rule -> rule.scope().matches(method, paths))
                .map(PathRule::demand)
                .toList();
        if (demands.isEmpty()) {
            routing.next();
            return;
        }
        Exchange exchange = visits.of(routing);
        CompletableFuture<Verdict> verdict = engine.gate().enter(exchange.unpaid(demands), exchange);
        if (verdict.isDone()) {
            carryOn(exchange, verdict);
        } else {
            exchange.cancelOnDisconnect(verdict);
            verdict.whenCompleteAsync((done, failure) -> carryOn(exchange, verdict), new Resumer());
        }
    }

    private void carryOn(Exchange exchange, CompletableFuture<Verdict> verdict) {
        RoutingContext routing = exchange.request();
        if (routing.response().ended() || visits.authenticationFailed(routing)) {
            // Asking for the user has made lazy authentication answer the request.
            return;
        }
        try {
            Waits.passOrThrow(verdict.join(), exchange, true);
        } catch (RateLimitExceededException refused) {
            visits.refuse(routing, refused);
            return;
        } catch (CancellationException clientLeft) {
            exchange.release();
            return;
        } catch (CompletionException e) {
            routing.fail(e.getCause());
            return;
        }
        routing.next();
    }
}
