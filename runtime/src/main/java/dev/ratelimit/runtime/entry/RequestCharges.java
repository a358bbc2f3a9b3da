package dev.ratelimit.runtime.entry;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.PolicyPermit;
import dev.ratelimit.runtime.policy.Policy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One request's account with the limiter. A request is checked up to three times: for its path, as an endpoint, and by the
 * interceptor. Each check charges only what the earlier ones have not, and the response states and settles it all.
 *
 * <p>A request moves between threads and may call limited beans in parallel, so the monitor guards every field.
 */
public final class RequestCharges {
    /** By the request itself. */
    private final List<PolicyPermit> paid = new ArrayList<>(2);

    /** The latest of each policy, from the beans that the request has called. */
    private List<PolicyPermit> ofBeans = List.of();

    private LimitResult.@Nullable Refused refusal;
    private boolean failed;

    /** The admissions that end with the request. Some may never be noted, if the request is over first. */
    private final List<LimitResult.Admitted> open = new ArrayList<>(0);

    private @Nullable List<String> settledPolicies;
    private int runningMethods;
    private boolean started;
    private boolean over;

    /** An endpoint's requests, less what has been paid already. */
    public synchronized List<LimitRequest> unpaid(List<LimitRequest> requests) {
        if (paid.isEmpty()) {
            return requests;
        }
        List<LimitRequest> unpaid = new ArrayList<>(0);
        for (LimitRequest request : requests) {
            long owed = request.cost();
            boolean hasSlot = false;
            for (PolicyPermit permit : paid) {
                owed -= countsTowards(permit, request) ? permit.request().cost() : 0;
                hasSlot |= permit.isFor(request.policy().name());
            }
            if (owed > 0) {
                unpaid.add(hasSlot ? request.remainder(owed) : request);
            }
        }
        return unpaid;
    }

    /** False too if the request can never fit, so that it is refused as that and not as a remainder that has to wait. */
    private static boolean countsTowards(PolicyPermit permit, LimitRequest request) {
        return permit.isFor(request.policy().name())
                && (!permit.wasEnforced()
                        || request.cost() <= permit.request().cost()
                        || request.canEverFit(permit.caller()));
    }

    /** Whether this endpoint is paid for, and does not care how it ends. A quick form of {@link #unpaid}. */
    public synchronized boolean hasPaidFor(LimitedMethod endpoint) {
        if (paid.size() != endpoint.annotations().size() || endpoint.mustSeeEnd()) {
            return false;
        }
        for (int i = 0; i < paid.size(); i++) {
            if (!endpoint.annotations().get(i).isPaidBy(paid.get(i))) {
                return false;
            }
        }
        return true;
    }

    public synchronized void note(LimitResult result, boolean endpoint) {
        if (!(result instanceof LimitResult.Admitted admitted)) {
            refusal = (LimitResult.Refused) result;
        } else if (endpoint) {
            paid.addAll(admitted.permits());
        } else {
            ofBeans = withLatest(ofBeans, admitted.permits());
            refusal = null;
        }
    }

    /** All that the request itself has paid; null if nothing. */
    public synchronized LimitResult.@Nullable Admitted paid() {
        return paid.isEmpty() ? null : new LimitResult.Admitted(List.copyOf(paid), settledPolicies);
    }

    /** The refusal that the response may be about. */
    public synchronized LimitResult.@Nullable Refused refusal() {
        return refusal;
    }

    /** One permit for each policy that has admitted the request or a bean that it called. */
    public synchronized List<PolicyPermit> latestPermits() {
        return paid.size() <= 1 && ofBeans.isEmpty() ? List.copyOf(paid) : withLatest(paid, ofBeans);
    }

    /**
     * The endpoint will not run, so what was paid at earlier checks goes back; unless a wrong password has been tried
     * meanwhile, which is what those checks are there to count.
     */
    public synchronized void abandon(boolean loginFailed) {
        if (started) { // The refused call is one that the running endpoint has made to another.
            return;
        }
        if (!loginFailed) {
            new LimitResult.Admitted(paid).release();
        }
        paid.clear();
    }

    /** Ends the admission when the request is over. Any thread may call it, at any time. */
    synchronized void endWithRequest(LimitResult result) {
        if (result instanceof LimitResult.Admitted admitted) {
            open.add(admitted);
            endIfOver();
        }
    }

    /**
     * The endpoint's body is about to run, and keeps the request's slots until {@link #leave}, even if the client goes away.
     *
     * @throws RateLimitExceededException if the client has gone already, and the slots with it
     */
    public synchronized void enter(LimitedMethod endpoint) {
        for (PolicyPermit permit : paid) {
            if (over && runningMethods == 0 && permit.neededSlot()) {
                throw new RateLimitExceededException(permit.tooLate());
            }
        }
        settledPolicies = endpoint.settledPolicies();
        started = true;
        runningMethods++;
    }

    public synchronized void leave() {
        runningMethods--;
        endIfOver();
    }

    /** The response has ended, or the client has left. */
    public synchronized void over() {
        over = true;
        endIfOver();
    }

    /** For a call that has no HTTP status: it is over, and went well unless its method has failed. */
    public synchronized void completed() {
        if (!failed) {
            new LimitResult.Admitted(paid).succeeded();
        }
        over();
    }

    private void endIfOver() {
        if (over && runningMethods == 0) {
            open.forEach(LimitResult.Admitted::end);
            open.clear();
        }
    }

    /** Quarkus has asked for credentials, and the request had none. That is no failure, whatever was thrown. */
    public synchronized void challenged() {
        new LimitResult.Admitted(paid).succeeded();
    }

    /** The endpoint has thrown, or the login has failed. */
    public synchronized void markFailed() {
        failed = true;
    }

    /** The response has ended, so policies that count only failures give their tokens back unless this was one. */
    public synchronized void ended(int status) {
        for (PolicyPermit permit : paid) {
            Policy policy = permit.policy();
            if (policy.countFailures()
                    && !failed
                    && status < 500
                    && !policy.failureStatuses().contains(status)) {
                permit.settle(0);
            }
        }
    }

    /** One permit for each policy, so that calls in a loop neither grow the list nor repeat a field. */
    private static List<PolicyPermit> withLatest(List<PolicyPermit> earlier, List<PolicyPermit> later) {
        Map<String, PolicyPermit> latest = new LinkedHashMap<>();
        Stream.concat(earlier.stream(), later.stream())
                .forEach(permit -> latest.put(permit.policy().name(), permit));
        return List.copyOf(latest.values());
    }
}
