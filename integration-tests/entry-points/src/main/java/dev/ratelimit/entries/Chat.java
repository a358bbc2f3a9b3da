package dev.ratelimit.entries;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import io.quarkus.websockets.next.OnError;
import io.quarkus.websockets.next.OnOpen;
import io.quarkus.websockets.next.OnTextMessage;
import io.quarkus.websockets.next.WebSocket;

/** The manual's example. */
@WebSocket(path = "/chat")
public class Chat {
    @OnOpen
    @RateLimited("connections")
    String open() {
        return "Welcome";
    }

    @OnTextMessage
    @RateLimited("chat")
    String message(String text) {
        return text;
    }

    @OnError
    String refused(RateLimitExceededException refused) {
        return "Slow down";
    }
}
