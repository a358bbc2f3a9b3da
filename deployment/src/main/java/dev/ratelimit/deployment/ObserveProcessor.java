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
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;

/** Switches on the integration with each extension that is present. Classes that need one are named as text. */
class ObserveProcessor {
    private static final String OBSERVE = "dev.ratelimit.runtime.observe.";

    @BuildStep
    void metrics(Optional<MetricsCapabilityBuildItem> metrics, BuildProducer<AdditionalBeanBuildItem> beans) {
        if (metrics.filter(found -> found.metricsSupported(MetricsFactory.MICROMETER))
                .isPresent()) {
            beans.produce(new AdditionalBeanBuildItem(OBSERVE + "DecisionCounts", OBSERVE + "Meters"));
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
            Capabilities capabilities,
            LimitedMethodsBuildItem found,
            BuildProducer<AddToOpenAPIDefinitionBuildItem> filters) {
        if (!capabilities.isPresent(Capability.SMALLRYE_OPENAPI)) {
            return;
        }
        // Quarkus looks for run-time filters only among the classes that it scans.
        List<String> scanned = Stream.of("packages", "classes")
                .flatMap(kind ->
                        ConfigProvider.getConfig().getOptionalValue("mp.openapi.scan." + kind, String.class).stream())
                .toList();
        if (scanned.isEmpty() || scanned.stream().anyMatch(names -> names.contains("dev.ratelimit"))) {
            filters.produce(
                    new AddToOpenAPIDefinitionBuildItem(new OperationMarks(found.methods), /* documentName= */ null));
        } else {
            Logger.getLogger("dev.ratelimit")
                    .warn("OpenAPI will not describe rate limits. Add dev.ratelimit.runtime.http and"
                            + " io.quarkus.smallrye.openapi to mp.openapi.scan.packages");
        }
    }
}
