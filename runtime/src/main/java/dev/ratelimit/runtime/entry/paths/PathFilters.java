package dev.ratelimit.runtime.entry.paths;

import dev.ratelimit.InvalidCallException;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.http.Denials;
import dev.ratelimit.runtime.http.HttpCall;
import dev.ratelimit.runtime.http.HttpCalls;
import dev.ratelimit.runtime.http.HttpLayout;
import dev.ratelimit.runtime.http.PathScope;
import dev.ratelimit.runtime.http.Problem;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.Causes;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code paths} policies as router filters: after CORS, so that a refusal has its headers, and before
 * authentication, so that wrong passwords count. A policy that needs the user comes right after authentication instead.
 * An application without such policies gets no filter.
 */
@Singleton
public class PathFilters {
    public static final int BEFORE_AUTHENTICATION = 250;
    private static final int AFTER_AUTHENTICATION = 150;

    private record Rule(String policy, CallerHints hints, PathScope scope) {}

    private final Engine engine;
    private final HttpCalls calls;
    private final Denials denials;
    private final HttpLayout layout = HttpLayout.of(ConfigProvider.getConfig());
    private final List<Rule> rules;

    PathFilters(Engine engine, HttpCalls calls, Denials denials) {
        this.denials = denials;
        this.engine = engine;
        this.calls = calls;
        this.rules = engine.policies().all().stream()
                .filter(policy -> !policy.paths().isEmpty())
                .map(policy -> new Rule(
                        policy.name(),
                        CallerHints.of(policy.keySources(false), null),
                        PathScope.of(policy, layout.root())))
                .toList();
    }

    void register(@Observes Filters filters) {
        if (!rules.isEmpty()) {
            filters.register(this::beforeAuthentication, BEFORE_AUTHENTICATION);
            filters.register(routing -> check(routing, true), AFTER_AUTHENTICATION);
        }
    }

    /** Also for a router that has no filters. A request that passes here twice pays once. */
    public void beforeAuthentication(RoutingContext routing) {
        check(routing, false);
    }

    private void check(RoutingContext routing, boolean authenticated) {
        List<LimitRequest> requests = requests(routing, authenticated);
        if (requests.isEmpty()) {
            routing.next();
            return;
        }
        HttpCall call = calls.of(routing);
        calls.readAsRest(call);
        CallScope scope = call.scope();
        // After a reroute, the request has another method.
        scope.expect(null);
        engine.admission()
                .onCallersThread(scope, requests)
                .thenAccept(failure -> resume(routing, call, failure))
                .exceptionally(thrown -> {
                    routing.fail(Causes.unwrap(thrown));
                    return null;
                });
    }

    private List<LimitRequest> requests(RoutingContext routing, boolean authenticated) {
        List<LimitRequest> requests = new ArrayList<>(0);
        Set<String> paths = null;
        for (Rule rule : rules) {
            LimitRequest request = LimitRequest.of(engine.policies().get(rule.policy()), rule.hints());
            if (request.policy().isActive() && request.needsUser() == authenticated) {
                paths = paths != null ? paths : layout.pathsOf(routing);
                if (rule.scope().matches(routing.request().method().name(), paths)
                        && !isFree(routing, paths, request.policy())) {
                    requests.add(request);
                }
            }
        }
        return requests;
    }

    /** Quarkus checks credentials on preflights and operational paths too, so wrong ones count even there. */
    private boolean isFree(RoutingContext routing, Set<String> paths, Policy policy) {
        if (HttpLayout.isPreflight(routing.request())) {
            return !(policy.countFailures() && denials.mayHaveOtherCredentials(routing));
        }
        return layout.areOperational(paths)
                && !(policy.countFailures() && routing.request().headers().contains("Authorization"));
    }

    /** Goes on in the router that asked, which may be below the one in which the call's context was made. */
    private void resume(RoutingContext routing, HttpCall call, @Nullable RuntimeException failure) {
        if (routing.response().ended() || call.authenticationFailed()) {
            // Asking for the user has made lazy authentication answer the request.
            return;
        }
        if (failure == null) {
            routing.next();
        } else if (failure instanceof RateLimitExceededException refused) {
            calls.refuse(routing, refused);
        } else if (failure instanceof InvalidCallException invalid) {
            Problem.of(invalid).send(routing);
        } else if (!(failure instanceof CancellationException)) {
            routing.fail(Causes.unwrap(failure));
        }
    }
}
