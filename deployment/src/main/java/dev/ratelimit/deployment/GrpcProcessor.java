package dev.ratelimit.deployment;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import java.util.List;

/** Adds the gRPC interceptors. Their classes are named as text, because they cannot be loaded without gRPC. */
class GrpcProcessor {
    private static final String GRPC = "dev.ratelimit.runtime.entry.grpc.";

    @BuildStep
    void interceptors(Capabilities capabilities, BuildProducer<AdditionalBeanBuildItem> beans) {
        if (capabilities.isPresent(Capability.GRPC)) {
            beans.produce(AdditionalBeanBuildItem.builder()
                    .addBeanClasses(List.of(GRPC + "CallEndInterceptor", GRPC + "ServiceInterceptor"))
                    .setUnremovable()
                    .build());
        }
    }
}
