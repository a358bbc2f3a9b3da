package dev.ratelimit.runtime.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Stream;
import io.vertx.core.http.impl.HttpServerRequestInternal;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletableFuture;

/** Finds out when an HTTP request is over: its response has ended, its client has left, or the server has broken it off. */
public final class RequestEnd {
    private RequestEnd() {}

    /** Any thread may call it. The action may run more than once, and at once if the request is over already. */
    public static void watch(RoutingContext routing, Runnable action) {
        contextOf(routing).execute(action, same -> {
            if (!addHandlers(routing, action)) {
                action.run();
            }
        });
    }

    /** Cancels the future if the client leaves first. It leaves alone the response's handlers, of which there can be only one. */
    public static void cancelOnClose(RoutingContext routing, CompletableFuture<?> waiting) {
        Channel channel = ((ConnectionBase) routing.request().connection()).channel();
        ChannelFutureListener onClose = done -> waiting.cancel(false);
        channel.closeFuture().addListener(onClose);
        waiting.whenComplete((done, failure) -> channel.closeFuture().removeListener(onClose));
        Http2ConnectionHandler http2 = channel.pipeline().get(Http2ConnectionHandler.class);
        if (http2 != null) {
            Http2Connection.Listener onReset = new Http2ConnectionAdapter() {
                @Override
                public void onStreamClosed(Http2Stream stream) {
                    if (stream.id() == routing.request().streamId()
                            && !routing.response().ended()) {
                        waiting.cancel(false);
                    }
                }
            };
            channel.eventLoop().execute(() -> http2.connection().addListener(onReset));
            waiting.whenCompleteAsync(
                    (done, failure) -> http2.connection().removeListener(onReset), channel.eventLoop());
        }
    }

    /** Whether the client has left. Vert.x marks the response only a moment after the socket has closed. */
    public static boolean isClosed(RoutingContext routing) {
        return routing.response().closed()
                || !((ConnectionBase) routing.request().connection()).channel().isActive();
    }

    static ContextInternal contextOf(RoutingContext routing) {
        return (ContextInternal) ((HttpServerRequestInternal) routing.request()).context();
    }

    /** Vert.x calls no handler of an HTTP/1 response that the server resets, as when a stream fails. So this watches the socket too. */
    private static boolean addHandlers(RoutingContext routing, Runnable action) {
        ConnectionBase connection = (ConnectionBase) routing.request().connection();
        // A worker may end the response at any time, and holds this lock meanwhile.
        synchronized (connection) {
            if (routing.response().closed() || routing.response().ended()) {
                return false;
            }
            ChannelFuture closed = connection.channel().closeFuture();
            ChannelFutureListener onClose = done -> action.run();
            Runnable onEnd = () -> {
                closed.removeListener(onClose);
                action.run();
            };
            routing.addEndHandler(end -> onEnd.run());
            // Some handlers, such as that of GraphQL, replace the response's end handler.
            routing.addBodyEndHandler(end -> onEnd.run());
            closed.addListener(onClose);
            return true;
        }
    }
}
