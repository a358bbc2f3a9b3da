package dev.ratelimit.entries;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A WebSocket connection. A rejected upgrade and a close by the server arrive like messages, as their codes. */
final class ClientSocket implements WebSocket.Listener, AutoCloseable {
    private final BlockingQueue<Answer> received = new LinkedBlockingQueue<>();
    private final StringBuilder parts = new StringBuilder();
    private WebSocket socket;

    static ClientSocket open(int node, Who who, String path, String... subprotocol) throws InterruptedException {
        ClientSocket client = new ClientSocket();
        WebSocket.Builder builder = Http.CLIENT.newWebSocketBuilder().connectTimeout(Checks.PATIENCE);
        who.headers().forEach(builder::header);
        Stream.of(subprotocol).forEach(builder::subprotocols);
        try {
            client.socket = builder.buildAsync(
                            URI.create(TwoNodes.uri(node, path).toString().replaceFirst("http", "ws")), client)
                    .get();
        } catch (ExecutionException e) {
            client.received.add(Http.answer(((WebSocketHandshakeException) e.getCause()).getResponse(), ""));
        }
        return client;
    }

    /** The server may have closed the connection already, which {@link #next} then shows. */
    ClientSocket send(String text) {
        socket.sendText(text, true).exceptionally(closed -> socket).join();
        return this;
    }

    ClientSocket send(byte[] bytes) {
        socket.sendBinary(ByteBuffer.wrap(bytes), true).join();
        return this;
    }

    Answer next() throws InterruptedException {
        return requireNonNull(received.poll(Checks.PATIENCE.toSeconds(), TimeUnit.SECONDS), "Nothing arrived");
    }

    /** Breaks the connection, with no close frame. */
    void abort() {
        socket.abort();
    }

    @Override
    public void close() {
        if (socket != null) {
            socket.sendClose(WebSocket.NORMAL_CLOSURE, "")
                    .exceptionally(closed -> socket)
                    .join();
        }
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
        parts.append(part);
        if (last) {
            received.add(new Answer(parts.toString()));
            parts.setLength(0);
        }
        from.request(1);
        return null;
    }

    @Override
    public CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
        return onText(from, data.remaining() + " bytes", last);
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
        received.add(new Answer(Integer.toString(code)));
        return null;
    }
}
