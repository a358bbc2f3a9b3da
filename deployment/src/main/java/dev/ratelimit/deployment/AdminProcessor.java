package dev.ratelimit.deployment;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.runtime.admin.http.AdminMount;
import dev.ratelimit.runtime.admin.http.AdminRecorder;
import dev.ratelimit.runtime.entry.api.AdminProducer;
import dev.ratelimit.runtime.http.HttpLayout;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.LaunchModeBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.tls.deployment.spi.TlsRegistryBuildItem;
import io.quarkus.vertx.http.deployment.spi.RouteBuildItem;
import java.util.List;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.jandex.DotName;

/** Adds {@link RateLimitAdmin}, and the routes of administration where there is HTTP. */
class AdminProcessor {
    private static final String ADMIN_HTTP = "dev.ratelimit.runtime.admin.http.";

    @BuildStep
    AdditionalBeanBuildItem beans(Capabilities capabilities) {
        AdditionalBeanBuildItem.Builder beans =
                AdditionalBeanBuildItem.builder().setUnremovable().addBeanClass(AdminProducer.class);
        if (capabilities.isPresent(Capability.VERTX_HTTP)) {
            beans.addBeanClasses(List.of(ADMIN_HTTP + "AdminMount", ADMIN_HTTP + "AdminAccess"));
        }
        return beans.build();
    }

    /** On the management interface, {@code AdminMount} adds the routes itself. */
    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    void routes(
            Capabilities capabilities,
            LaunchModeBuildItem launch,
            AdminRecorder recorder,
            BuildProducer<RouteBuildItem> routes) {
        boolean management = ConfigProvider.getConfig()
                .getOptionalValue("quarkus.management.enabled", Boolean.class)
                .orElse(false);
        if (capabilities.isPresent(Capability.VERTX_HTTP) && (!management || !launch.isNotLocalDevModeType())) {
            String path = HttpLayout.ADMIN + "/*";
            routes.produce(RouteBuildItem.newFrameworkRoute(path)
                    .withOrder(AdminMount.BEFORE_AUTHENTICATION)
                    .withRequestHandler(recorder.beforeAuthentication())
                    .build());
            routes.produce(RouteBuildItem.newFrameworkRoute(path)
                    .withRequestHandler(recorder.routes())
                    .build());
            routes.produce(RouteBuildItem.newFrameworkRoute(path)
                    .asFailureRoute()
                    .withRequestHandler(recorder.failures())
                    .build());
        }
    }

    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(SyntheticBeansRuntimeInitBuildItem.class)
    @Consume(TlsRegistryBuildItem.class)
    @Produce(ServiceStartBuildItem.class)
    void start(
            Capabilities capabilities,
            LaunchModeBuildItem launch,
            BeanDiscoveryFinishedBuildItem beans,
            AdminRecorder recorder) {
        DotName admin = DotName.createSimple(RateLimitAdmin.class);
        recorder.start(
                capabilities.isPresent(Capability.VERTX_HTTP),
                !launch.isNotLocalDevModeType()
                        || beans.getInjectionPoints().stream()
                                .anyMatch(
                                        point -> point.getRequiredType().name().equals(admin)));
    }
}
