package dev.ratelimit.it;

import io.quarkus.security.identity.SecurityIdentity;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import org.jboss.logging.MDC;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Tags each request before any limit is checked, and later tells what a method sees of it. */
@Singleton
public class Witness {

    static final String TAG = "X-Tag";

    private final RequestTag tag;
    private final SecurityIdentity identity;

    Witness(RequestTag tag, SecurityIdentity identity) {
        this.tag = tag;
        this.identity = identity;
    }

    @ServerRequestFilter(preMatching = true)
    public void tag(HttpServerRequest request) {
        String value = request.getHeader(TAG);
        if (value != null) {
            tag.set(value);
            MDC.put(TAG, value);
        }
    }

    String report() {
        return "scope=%s identity=%s mdc=%s thread=%s"
                .formatted(tag.get(), identity.getPrincipal().getName(), MDC.get(TAG), threadKind());
    }

    private static String threadKind() {
        Thread thread = Thread.currentThread();
        if (Context.isOnEventLoopThread()) {
            return "event-loop";
        }
        // Thread.isVirtual() is not in Java 17.
        if (thread.toString().startsWith("VirtualThread[")) {
            return "virtual";
        }
        return thread.getName().startsWith("executor-thread") ? "worker" : thread.getName();
    }
}
