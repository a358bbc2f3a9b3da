package dev.ratelimit.entries.endings;

import dev.ratelimit.RateLimited;
import dev.ratelimit.entries.proto.ObserverEndingsGrpc;
import dev.ratelimit.entries.proto.Text;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;

/** gRPC methods that answer through an observer. */
@GrpcService
@RateLimited("calls")
@RateLimited("failures")
@RateLimited("turns")
public class ObserverGrpcEndings extends ObserverEndingsGrpc.ObserverEndingsImplBase {

    private final Work work;

    ObserverGrpcEndings(Work work) {
        this.work = work;
    }

    @Override
    public void plain(Text key, StreamObserver<Text> responses) {
        work.plain(key.getValue());
        responses.onNext(key);
        responses.onCompleted();
    }

    @Override
    @Blocking
    public void blocking(Text key, StreamObserver<Text> responses) {
        work.plain(key.getValue());
        responses.onNext(key);
        responses.onCompleted();
    }
}
