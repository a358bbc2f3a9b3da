package dev.ratelimit.deployment;

import dev.ratelimit.InvalidCallException;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.entry.rest.RestChecks;
import dev.ratelimit.runtime.entry.rest.RestOutcomes;
import dev.ratelimit.runtime.http.ProblemMappers;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.resteasy.common.spi.ResteasyJaxrsProviderBuildItem;
import io.quarkus.resteasy.reactive.server.spi.GlobalHandlerCustomizerBuildItem;
import io.quarkus.resteasy.reactive.server.spi.MethodScannerBuildItem;
import io.quarkus.resteasy.reactive.spi.ExceptionMapperBuildItem;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.MethodInfo;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.processor.scanning.MethodScanner;

/**
 * Wires the limiter into whichever HTTP layers the application has. Their classes are named as text, because those of
 * an absent layer cannot be loaded.
 */
class HttpProcessor {

    private static final String HTTP = "dev.ratelimit.runtime.http.";
    private static final String ENTRY = "dev.ratelimit.runtime.entry.";
    private static final String REFUSED_MAPPER = HTTP + "ProblemMappers$RefusalMapper";
    private static final String INVALID_CALL_MAPPER = HTTP + "ProblemMappers$InvalidCallMapper";
    private static final String STORE_UNAVAILABLE_MAPPER = HTTP + "ProblemMappers$StoreUnavailableMapper";

    @BuildStep
    AdditionalBeanBuildItem beans(Capabilities capabilities) {
        AdditionalBeanBuildItem.Builder beans =
                AdditionalBeanBuildItem.builder().setUnremovable();
        if (capabilities.isPresent(Capability.VERTX_HTTP)) {
            beans.addBeanClasses(
                    List.of(HTTP + "HttpCalls", HTTP + "ProblemRoutes", HTTP + "Denials", ENTRY + "paths.PathFilters"));
        }
        if (capabilities.isPresent(Capability.RESTEASY_REACTIVE)) {
            beans.addBeanClass(ENTRY + "rest.QuarkusRestLayer");
        }
        if (capabilities.isPresent(Capability.RESTEASY)) {
            beans.addBeanClass(ENTRY + "classic.ClassicLayer");
        }
        return beans.build();
    }

    @BuildStep
    void quarkusRest(
            Capabilities capabilities,
            LimitedMethodsBuildItem found,
            CombinedIndexBuildItem index,
            BuildProducer<MethodScannerBuildItem> scanners,
            BuildProducer<ExceptionMapperBuildItem> mappers,
            BuildProducer<GlobalHandlerCustomizerBuildItem> everyEndpoint) {
        if (!capabilities.isPresent(Capability.RESTEASY_REACTIVE)) {
            return;
        }
        mappers.produce(mapper(REFUSED_MAPPER, RateLimitExceededException.class));
        mappers.produce(mapper(INVALID_CALL_MAPPER, InvalidCallException.class));
        mappers.produce(mapper(STORE_UNAVAILABLE_MAPPER, StoreUnavailableException.class));
        everyEndpoint.produce(new GlobalHandlerCustomizerBuildItem(new RestOutcomes()));
        boolean filtersSetUser = UserSettingFilters.existIn(index.getIndex());
        scanners.produce(new MethodScannerBuildItem(new MethodScanner() {
            @Override
            public List<HandlerChainCustomizer> scan(
                    MethodInfo method, ClassInfo resource, Map<String, Object> context) {
                return found.methods.stream()
                        .filter(limited -> limited.type().name().equals(resource.name())
                                && limited.member().declarations().contains(method)
                                && limited.hasLimits())
                        .limit(1)
                        .<HandlerChainCustomizer>map(
                                limited -> new RestChecks(limited.spec().id(), filtersSetUser))
                        .toList();
            }
        }));
    }

    @BuildStep
    void resteasyClassic(Capabilities capabilities, BuildProducer<ResteasyJaxrsProviderBuildItem> providers) {
        if (capabilities.isPresent(Capability.RESTEASY)) {
            Stream.of(REFUSED_MAPPER, INVALID_CALL_MAPPER, STORE_UNAVAILABLE_MAPPER, ENTRY + "classic.ClassicChecks")
                    .map(ResteasyJaxrsProviderBuildItem::new)
                    .forEach(providers::produce);
        }
    }

    private static ExceptionMapperBuildItem mapper(String mapper, Class<?> exception) {
        return new ExceptionMapperBuildItem(mapper, exception.getName(), ProblemMappers.PRIORITY, true);
    }
}
