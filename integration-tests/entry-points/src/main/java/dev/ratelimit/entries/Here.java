package dev.ratelimit.entries;

import dev.ratelimit.RateLimiter;
import io.quarkus.arc.Arc;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;

/** What a limited method answers: where it runs. */
final class Here {
    static final String EVENT_LOOP = "event-loop";
    static final String WORKER = "worker";

    private Here() {}

    static String inRequestScope() {
        return Arc.container().requestContext().isActive() ? text() : "without a request scope";
    }

    /** It fails unless the method has its permit. */
    static String text() {
        Arc.container().instance(RateLimiter.class).get().currentPermit().waited();
        return Context.isOnEventLoopThread() ? EVENT_LOOP : WORKER;
    }

    static Uni<String> uni() {
        return Uni.createFrom().item(text());
    }

    static Multi<String> multi() {
        return Multi.createFrom().item(text());
    }

    /** One item, and no end. */
    static Multi<String> endless() {
        String text = text();
        return Multi.createFrom().emitter(emitter -> emitter.emit(text));
    }

    static String unlessWrong(String password) {
        if (!password.equals(AnyUser.PASSWORD)) {
            throw new WrongGuess();
        }
        return text();
    }

    static final class WrongGuess extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }
}
