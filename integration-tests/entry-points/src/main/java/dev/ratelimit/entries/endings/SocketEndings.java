package dev.ratelimit.entries.endings;

import dev.ratelimit.RateLimited;
import io.quarkus.websockets.next.OnTextMessage;
import io.quarkus.websockets.next.WebSocket;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;

/** WebSocket endpoints, whose message is the key. */
public final class SocketEndings {

    private SocketEndings() {}

    @WebSocket(path = "/endings/sockets/plain")
    @RateLimited("calls")
    @RateLimited("failures")
    @RateLimited("turns")
    public static class OfPlain {
        @Inject
        Work work;

        @OnTextMessage
        @NonBlocking
        String message(String key) {
            return work.plain(key);
        }
    }

    @WebSocket(path = "/endings/sockets/blocking")
    @RateLimited("calls")
    @RateLimited("failures")
    @RateLimited("turns")
    public static class OfBlocking {
        @Inject
        Work work;

        @OnTextMessage
        @Blocking
        String message(String key) {
            return work.plain(key);
        }
    }

    @WebSocket(path = "/endings/sockets/uni")
    @RateLimited("calls")
    @RateLimited("failures")
    @RateLimited("turns")
    public static class OfUni {
        @Inject
        Work work;

        @OnTextMessage
        Uni<String> message(String key) {
            return work.uni(key);
        }
    }

    @WebSocket(path = "/endings/sockets/multi")
    @RateLimited("calls")
    @RateLimited("failures")
    @RateLimited("turns")
    public static class OfMulti {
        @Inject
        Work work;

        @OnTextMessage
        Multi<String> message(String key) {
            return work.multi(key);
        }
    }
}
