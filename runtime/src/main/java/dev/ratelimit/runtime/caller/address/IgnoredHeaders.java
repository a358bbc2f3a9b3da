package dev.ratelimit.runtime.caller.address;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.logging.Logger;

/**
 * Warns when a peer that is not trusted looks like a proxy, since all callers behind it then count as one.
 *
 * <p>Where nobody is trusted, the first forwarding header gets the only warning. Otherwise any client may send one by chance, so a peer is named once it
 * has sent several, and only so many peers are. Threads may race, and then count a request more or less.
 */
final class IgnoredHeaders {
    static final String FORWARDED = "Forwarded";

    private static final Logger LOG = Logger.getLogger(Proxies.class.getName());
    private static final String X_FORWARDED_FOR = "X-Forwarded-For";
    private static final int SEVERAL = 3;
    private static final int MAX_WARNINGS = 10;
    private static final int MAX_COUNTED = 1000;

    private final Map<Object, Integer> counts = new ConcurrentHashMap<>();
    private final Set<Object> named = ConcurrentHashMap.newKeySet();
    private final AtomicInteger warningsLeft;
    private final List<String> signsOfAProxy;
    private final boolean othersAreTrusted;

    IgnoredHeaders(String header, boolean othersAreTrusted) {
        this.signsOfAProxy = header.equalsIgnoreCase(FORWARDED) || header.equalsIgnoreCase(X_FORWARDED_FOR)
                ? List.of(X_FORWARDED_FOR, FORWARDED)
                : List.of(header, X_FORWARDED_FOR, FORWARDED);
        this.othersAreTrusted = othersAreTrusted;
        this.warningsLeft = new AtomicInteger(othersAreTrusted ? MAX_WARNINGS : 1);
    }

    void check(Object peer, Function<String, List<String>> headers) {
        for (int i = 0; warningsLeft.get() > 0 && i < signsOfAProxy.size(); i++) {
            if (!headers.apply(signsOfAProxy.get(i)).isEmpty()) {
                count(peer, signsOfAProxy.get(i));
                return;
            }
        }
    }

    private void count(Object peer, String header) {
        if (counts.size() >= MAX_COUNTED) {
            counts.clear();
        }
        boolean due =
                !othersAreTrusted || counts.merge(peer, 1, (count, one) -> Math.min(SEVERAL, count + one)) == SEVERAL;
        if (due && named.add(peer) && warningsLeft.getAndDecrement() > 0) {
            LOG.warning(
                    (othersAreTrusted
                                    ? "Requests from " + peer + " keep arriving with the header " + header
                                            + ", which is ignored because that peer is not trusted."
                                    : "A request from " + peer + " has the header " + header
                                            + ", which is ignored because no proxy is trusted.")
                            + " All callers behind a proxy count as its one address. If this is your proxy, list it in quarkus.rate-limit.trusted-proxies, or use trusted-hops instead.");
        }
    }
}
