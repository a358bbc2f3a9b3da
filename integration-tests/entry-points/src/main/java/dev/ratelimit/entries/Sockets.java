package dev.ratelimit.entries;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.websockets.next.OnBinaryMessage;
import io.quarkus.websockets.next.OnClose;
import io.quarkus.websockets.next.OnError;
import io.quarkus.websockets.next.OnOpen;
import io.quarkus.websockets.next.OnTextMessage;
import io.quarkus.websockets.next.PathParam;
import io.quarkus.websockets.next.WebSocket;
import io.quarkus.websockets.next.WebSocketConnection;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import jakarta.inject.Inject;

/** An endpoint has one method for text, so each case has its own. */
public final class Sockets {
    private Sockets() {}

    @WebSocket(path = "/sockets/blocking")
    public static class OnWorker {
        @OnTextMessage
        @RateLimited("two")
        String message(String text) {
            return Here.text();
        }
    }

    @WebSocket(path = "/sockets/plain")
    public static class Plain {
        /** Quarkus starts a request scope only for an endpoint that needs one, which the others do not. */
        @Inject
        CurrentIdentityAssociation identity;

        @NonBlocking
        @OnTextMessage
        @RateLimited("two")
        String message(String text) {
            return Here.inRequestScope();
        }
    }

    @WebSocket(path = "/sockets/void")
    public static class Nothing {
        @NonBlocking
        @OnTextMessage
        @RateLimited("two")
        void message(String text, WebSocketConnection connection) {
            connection.sendText(Here.text()).subscribe().with(sent -> {});
        }
    }

    @WebSocket(path = "/sockets/uni")
    public static class OfUni {
        @OnTextMessage
        @RateLimited("two")
        Uni<String> message(String text) {
            return Here.uni();
        }
    }

    @WebSocket(path = "/sockets/multi")
    public static class OfMulti {
        @OnTextMessage
        @RateLimited("two")
        Multi<String> message(String text) {
            return Here.multi();
        }
    }

    @WebSocket(path = "/sockets/both")
    public static class BothMulti {
        @OnTextMessage
        @RateLimited("two")
        Multi<String> messages(Multi<String> texts) {
            String here = Here.text();
            return texts.map(text -> here);
        }
    }

    @WebSocket(path = "/sockets/inner")
    public static class Inner {
        @Inject
        InnerBean inner;

        @OnTextMessage
        Uni<String> message(String text) {
            return inner.call();
        }
    }

    @WebSocket(path = "/sockets/hold")
    public static class Hold {
        @OnTextMessage
        @RateLimited("slot")
        Multi<String> message(String text) {
            return Here.endless();
        }
    }

    @WebSocket(path = "/sockets/binary")
    public static class Binary {
        @NonBlocking
        @OnBinaryMessage
        @RateLimited(value = "metered", costFrom = "data.length")
        Buffer message(Buffer data) {
            return data;
        }
    }

    @WebSocket(path = "/sockets/api-key")
    public static class ByApiKey {
        @OnOpen
        void open(WebSocketConnection connection) {
            connection.userData().clear();
        }

        @OnTextMessage
        @RateLimited("api-key")
        Uni<String> message(String text) {
            return Here.uni();
        }
    }

    @WebSocket(path = "/sockets/guess")
    public static class Guess {
        @NonBlocking
        @OnTextMessage
        @RateLimited("guess")
        String message(String password) {
            return Here.unlessWrong(password);
        }

        @OnError
        String failed(Throwable failure) {
            return failure.getClass().getSimpleName();
        }
    }

    @WebSocket(path = "/sockets/handled-multi")
    public static class HandledMulti {
        @OnTextMessage
        @RateLimited("chat")
        Multi<String> messages(Multi<String> texts) {
            return texts;
        }

        @OnError
        String failed(Throwable failure) {
            return failure.getClass().getSimpleName();
        }
    }

    @WebSocket(path = "/sockets/whole-class")
    @RateLimited("three")
    public static class WholeClass {
        @OnOpen
        @NonBlocking
        String open() {
            return Here.text();
        }

        @NonBlocking
        @OnTextMessage
        String message(String text) {
            return text;
        }

        @OnClose
        void close() {}

        @OnError
        String failed(Throwable failure) {
            return failure.getClass().getSimpleName();
        }
    }

    @WebSocket(path = "/sockets/open")
    public static class Open {
        @OnOpen
        @RateLimited("two")
        Uni<String> open() {
            return Here.uni();
        }
    }

    @WebSocket(path = "/sockets/rooms/{room}")
    public static class Room {
        @OnOpen
        @RateLimited("room")
        String open() {
            return Here.text();
        }
    }

    @WebSocket(path = "/sockets/accounts/{account}")
    public static class Account {
        @OnOpen
        @NonBlocking
        @RateLimited(value = "alerts", keyFrom = "account")
        String open(@PathParam String account) {
            return Here.text();
        }
    }

    @WebSocket(path = "/sockets/polite/{account}")
    public static class Polite {
        @OnOpen
        @RateLimited(value = "once", keyFrom = "account")
        String open(@PathParam String account) {
            return "Welcome";
        }

        @OnError
        String refused(RateLimitExceededException refused) {
            return "Sorry";
        }
    }

    @WebSocket(path = "/sockets/paced")
    public static class Paced {
        @OnTextMessage
        @RateLimited("paced")
        Uni<String> message(String text) {
            return Uni.createFrom().item(text);
        }
    }

    @WebSocket(path = "/sockets/slow-guess")
    public static class SlowGuess {
        @OnTextMessage
        @RateLimited("guess")
        Multi<String> guess(String text) {
            return Multi.createFrom()
                    .item("checking")
                    .onCompletion()
                    .switchTo(Multi.createFrom().nothing());
        }
    }

    /** A key from an argument is known only after the upgrade, so messages can arrive while the call waits. */
    @WebSocket(path = "/sockets/open-asks-store/{account}")
    public static class OpenAsksStore {
        @OnOpen
        @NonBlocking
        @RateLimited(value = "three", keyFrom = "account")
        String open(@PathParam String account) {
            return "Welcome";
        }

        @OnTextMessage
        Multi<String> messages(Multi<String> texts) {
            return texts;
        }
    }

    @WebSocket(path = "/sockets/open-queues/{account}")
    public static class OpenQueues {
        @OnOpen
        @RateLimited(value = "spaced", keyFrom = "account")
        Uni<String> open(@PathParam String account) {
            return Uni.createFrom().item("Welcome");
        }

        @OnTextMessage
        Multi<String> messages(Multi<String> texts) {
            return texts;
        }
    }

    @WebSocket(path = "/sockets/guarded")
    public static class Guarded {
        @OnOpen
        String open() {
            return "Welcome";
        }
    }
}
