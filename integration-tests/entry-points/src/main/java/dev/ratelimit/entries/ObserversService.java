package dev.ratelimit.entries;

import static dev.ratelimit.entries.TagInterceptor.here;

import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.entries.proto.ObserversGrpc;
import dev.ratelimit.entries.proto.Text;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;

@GrpcService
@RateLimited("two")
public class ObserversService extends ObserversGrpc.ObserversImplBase {
    private final RateLimiter limiter;

    ObserversService(RateLimiter limiter) {
        this.limiter = limiter;
    }

    @Override
    public void unary(Text request, StreamObserver<Text> responses) {
        answer(responses);
    }

    @Override
    public void serverStream(Text request, StreamObserver<Text> responses) {
        // gRPC allows this only while it calls the method.
        ((ServerCallStreamObserver<Text>) responses).setOnCancelHandler(() -> {});
        responses.onNext(here());
        responses.onNext(here());
        answer(responses);
    }

    @Override
    public StreamObserver<Text> clientStream(StreamObserver<Text> responses) {
        return new Answers(responses, here(), false);
    }

    @Override
    public StreamObserver<Text> bothStream(StreamObserver<Text> responses) {
        return new Answers(responses, here(), true);
    }

    @Override
    @Blocking
    public void blockingUnary(Text request, StreamObserver<Text> responses) {
        answer(responses);
    }

    @Override
    @Blocking
    public StreamObserver<Text> blockingBothStream(StreamObserver<Text> responses) {
        return new Answers(responses, here(), true);
    }

    @Override
    @RateLimited("slot")
    public void hold(Text request, StreamObserver<Text> responses) {
        responses.onNext(here());
    }

    /** The true cost is twice what the client says. */
    @Override
    @RateLimited(value = "metered", keyFrom = "request.value", costFrom = "request.cost")
    public void metered(Text request, StreamObserver<Text> responses) {
        limiter.currentPermit().settle(2L * request.getCost());
        reply(responses);
    }

    @Override
    @RateLimited("guess")
    public void guess(Text request, StreamObserver<Text> responses) {
        Here.unlessWrong(request.getValue());
        reply(responses);
    }

    @Override
    @RateLimited("queue")
    public void queued(Text request, StreamObserver<Text> responses) {
        reply(responses);
    }

    /** The class's annotation covers this too, and must not charge the call again. */
    void answer(StreamObserver<Text> responses) {
        reply(responses);
    }

    private static void reply(StreamObserver<Text> responses) {
        responses.onNext(here());
        responses.onCompleted();
    }

    private record Answers(StreamObserver<Text> responses, Text answer, boolean toEach)
            implements StreamObserver<Text> {
        @Override
        public void onNext(Text request) {
            if (toEach) {
                responses.onNext(answer);
            }
        }

        @Override
        public void onError(Throwable clientLeft) {}

        @Override
        public void onCompleted() {
            if (!toEach) {
                responses.onNext(answer);
            }
            responses.onCompleted();
        }
    }
}
