package dev.ratelimit.entries;

import dev.ratelimit.entries.proto.ObserverEndingsGrpc;
import dev.ratelimit.entries.proto.ObserversGrpc;
import dev.ratelimit.entries.proto.ReactiveEndingsGrpc;
import dev.ratelimit.entries.proto.ReactiveGrpc;
import dev.ratelimit.entries.proto.Text;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One connection of gRPC's own client. */
final class GrpcClient implements AutoCloseable {
    /** A call that has been sent. Its answer is its messages, or its status if that is an error. */
    static final class Sent extends ClientCall.Listener<Text> {
        final CompletableFuture<Answer> first = new CompletableFuture<>();
        final CompletableFuture<Answer> whole = new CompletableFuture<>();
        final ClientCall<Text, Text> call;
        private final List<String> messages = new ArrayList<>();

        Sent(ClientCall<Text, Text> call) {
            this.call = call;
        }

        @Override
        public void onMessage(Text message) {
            messages.add(message.getValue());
            first.complete(new Answer(message.getValue()));
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            String pushback = trailers.get(key("grpc-retry-pushback-ms"));
            Answer answer = status.isOk()
                    ? new Answer(String.join(" ", messages))
                    : new Answer(
                            status.getCode().name(),
                            pushback == null ? 0 : Math.floorDiv(Long.parseLong(pushback), 1000));
            first.complete(answer);
            whole.complete(answer);
        }
    }

    private final EventLoopGroup loop = new NioEventLoopGroup(1);
    private final ManagedChannel channel;

    GrpcClient(int node) {
        channel = NettyChannelBuilder.forAddress("127.0.0.1", TwoNodes.grpcPort(node))
                .eventLoopGroup(loop)
                .channelType(NioSocketChannel.class)
                .usePlaintext()
                .build();
    }

    static Metadata.Key<String> key(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }

    static Metadata metadata(Who... senders) {
        Metadata metadata = new Metadata();
        Stream.of(senders).forEach(who -> who.headers().forEach((name, value) -> metadata.put(key(name), value)));
        return metadata;
    }

    /** Sends the message three times if the method takes a stream. */
    @SuppressWarnings("unchecked")
    Sent send(String name, Metadata metadata, Text message) {
        MethodDescriptor<Text, Text> method = (MethodDescriptor<Text, Text>) Stream.of(
                        ReactiveGrpc.getServiceDescriptor(),
                        ObserversGrpc.getServiceDescriptor(),
                        ReactiveEndingsGrpc.getServiceDescriptor(),
                        ObserverEndingsGrpc.getServiceDescriptor())
                .flatMap(service -> service.getMethods().stream())
                .filter(each -> each.getFullMethodName().equals(name))
                .findFirst()
                .orElseThrow();
        Sent sent = new Sent(channel.newCall(method, CallOptions.DEFAULT.withDeadlineAfter(30, TimeUnit.SECONDS)));
        sent.call.start(sent, metadata);
        sent.call.request(Integer.MAX_VALUE);
        for (int i = method.getType().clientSendsOneMessage() ? 1 : 3; i > 0; i--) {
            sent.call.sendMessage(message);
        }
        sent.call.halfClose();
        return sent;
    }

    /** Breaks the connection, without cancelling its calls first. */
    @Override
    public void close() {
        loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
    }
}
