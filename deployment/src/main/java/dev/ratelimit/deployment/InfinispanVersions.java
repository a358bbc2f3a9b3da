package dev.ratelimit.deployment;

import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.pkg.builditem.CurateOutcomeBuildItem;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.util.List;
import java.util.Set;

/**
 * Stops the build of an application whose Infinispan the cluster cannot run on. The cluster uses Infinispan's internal
 * classes, which change between minor versions. Without this check, the first sign would be a linkage error in production.
 */
class InfinispanVersions {
    private static final String SUPPORTED = "16.0.";
    private static final Set<String> ARTIFACTS = Set.of("infinispan-core", "infinispan-commons");

    @BuildStep
    @Produce(ServiceStartBuildItem.class)
    void check(CurateOutcomeBuildItem application) {
        List<String> unsupported = application.getApplicationModel().getRuntimeDependencies().stream()
                .filter(jar -> jar.getGroupId().equals("org.infinispan") && ARTIFACTS.contains(jar.getArtifactId()))
                .filter(jar -> !jar.getVersion().startsWith(SUPPORTED))
                .map(jar -> jar.getArtifactId() + " " + jar.getVersion())
                .sorted()
                .toList();
        if (!unsupported.isEmpty()) {
            throw new ConfigurationException("Quarkus Rate Limit needs Infinispan " + SUPPORTED
                    + "x, but this application has " + String.join(" and ", unsupported)
                    + ". In dependencyManagement, import org.infinispan:infinispan-bom:16.0.9 before any other BOM,"
                    + " and remove other Infinispan versions.");
        }
    }
}
