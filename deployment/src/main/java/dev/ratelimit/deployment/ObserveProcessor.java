package dev.ratelimit.deployment;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.AdditionalIndexedClassesBuildItem;
import io.quarkus.deployment.metrics.MetricsCapabilityBuildItem;
import io.quarkus.runtime.metrics.MetricsFactory;
import io.quarkus.smallrye.health.deployment.spi.HealthBuildItem;
import io.quarkus.smallrye.openapi.deployment.spi.AddToOpenAPIDefinitionBuildItem;
import java.util.Optional;

/** Switches on the integration with each extension that is present. Classes that need one are named as text. */
class ObserveProcessor {
    private static final String OBSERVE = "dev.ratelimit.runtime.observe.";

    @BuildStep
    void metrics(Optional<MetricsCapabilityBuildItem> metrics, BuildProducer<AdditionalBeanBuildItem> beans) {
        if (metrics.filter(found -> found.metricsSupported(MetricsFactory.MICROMETER))
                .isPresent()) {
            beans.produce(new AdditionalBeanBuildItem(OBSERVE + "Tally", OBSERVE + "Meters"));
        }
    }

    @BuildStep
    void traces(Capabilities capabilities, BuildProducer<AdditionalBeanBuildItem> beans) {
        if (capabilities.isPresent(Capability.OPENTELEMETRY_TRACER)) {
            beans.produce(new AdditionalBeanBuildItem(OBSERVE + "Spans"));
        }
    }

    @BuildStep
    HealthBuildItem health() {
        return new HealthBuildItem(OBSERVE + "StoreHealth", true);
    }

    @BuildStep
    void openApiResponses(Capabilities capabilities, BuildProducer<AdditionalIndexedClassesBuildItem> indexed) {
        if (capabilities.isPresent(Capability.SMALLRYE_OPENAPI)) {
            indexed.produce(new AdditionalIndexedClassesBuildItem("dev.ratelimit.runtime.http.OpenApiResponses"));
        }
    }

    @BuildStep
    void openApiMarks(
            Capabilities capabilities, SitesBuildItem found, BuildProducer<AddToOpenAPIDefinitionBuildItem> filters) {
        if (capabilities.isPresent(Capability.SMALLRYE_OPENAPI)) {
            filters.produce(new AddToOpenAPIDefinitionBuildItem(new OperationMarks(found.sites)));
        }
    }
}
