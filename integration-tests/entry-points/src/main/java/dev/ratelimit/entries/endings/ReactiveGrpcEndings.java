package dev.ratelimit.entries.endings;

import dev.ratelimit.RateLimited;
import dev.ratelimit.entries.proto.ReactiveEndings;
import dev.ratelimit.entries.proto.Text;
import io.quarkus.grpc.GrpcService;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;

/** gRPC methods that return Mutiny types. */
@GrpcService
@RateLimited("calls")
@RateLimited("failures")
@RateLimited("turns")
public class ReactiveGrpcEndings implements ReactiveEndings {

    private final Work work;

    ReactiveGrpcEndings(Work work) {
        this.work = work;
    }

    @Override
    public Uni<Text> uni(Text key) {
        return work.uni(key.getValue()).map(value -> key);
    }

    @Override
    public Multi<Text> multi(Text key) {
        return work.multi(key.getValue()).map(value -> key);
    }
}
