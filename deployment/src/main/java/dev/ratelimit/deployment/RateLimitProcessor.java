package dev.ratelimit.deployment;

import dev.ratelimit.RateLimited;
import dev.ratelimit.runtime.cdi.CodeLimiter;
import dev.ratelimit.runtime.cdi.Interception;
import dev.ratelimit.runtime.cdi.RateLimitInterceptor;
import dev.ratelimit.runtime.cdi.ScopeVisits;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.EngineProducer;
import dev.ratelimit.runtime.engine.EngineTestControl;
import dev.ratelimit.runtime.engine.RateLimitRecorder;
import dev.ratelimit.runtime.observe.RefusalEvents;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
import io.quarkus.arc.deployment.UnremovableBeanBuildItem;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.IsTest;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import io.quarkus.deployment.builditem.LogCategoryBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.builditem.ShutdownContextBuildItem;
import io.quarkus.deployment.builditem.ShutdownListenerBuildItem;
import io.quarkus.tls.deployment.spi.TlsRegistryBuildItem;
import jakarta.inject.Singleton;
import java.util.List;

/** Adds the limiter's beans, and starts it with the application. */
class RateLimitProcessor {

    @BuildStep
    FeatureBuildItem feature() {
        return new FeatureBuildItem("rate-limit");
    }

    @BuildStep
    AdditionalBeanBuildItem beans() {
        return AdditionalBeanBuildItem.builder()
                .addBeanClasses(
                        RateLimited.class,
                        RateLimitInterceptor.class,
                        Interception.class,
                        EngineProducer.class,
                        RefusalEvents.class,
                        CodeLimiter.class,
                        ScopeVisits.class)
                .setUnremovable()
                .build();
    }

    /** The client's extension has no capability to ask for. */
    @BuildStep
    void remoteStore(BuildProducer<AdditionalBeanBuildItem> beans) {
        if (QuarkusClassLoader.isClassPresentAtRuntime(
                "io.quarkus.infinispan.client.runtime.InfinispanClientProducer")) {
            beans.produce(new AdditionalBeanBuildItem("dev.ratelimit.runtime.store.infinispan.remote.QuarkusClients"));
        }
    }

    /** The libraries report every rebalance, and every failed write. The limiter logs an outage once. */
    @BuildStep
    List<LogCategoryBuildItem> quietLibraries() {
        return List.of(
                new LogCategoryBuildItem("org.infinispan", java.util.logging.Level.WARNING),
                new LogCategoryBuildItem("org.jgroups", java.util.logging.Level.WARNING),
                new LogCategoryBuildItem(
                        "org.infinispan.interceptors.impl.InvocationContextInterceptor", java.util.logging.Level.OFF));
    }

    @BuildStep(onlyIf = IsTest.class)
    AdditionalBeanBuildItem testSupport() {
        return AdditionalBeanBuildItem.unremovableOf(EngineTestControl.class);
    }

    @BuildStep
    UnremovableBeanBuildItem keepEngine() {
        return UnremovableBeanBuildItem.beanTypes(Engine.class);
    }

    @BuildStep
    @Record(ExecutionTime.STATIC_INIT)
    SyntheticBeanBuildItem sites(SitesBuildItem found, RateLimitRecorder recorder) {
        return SyntheticBeanBuildItem.configure(EngineProducer.Sites.class)
                .scope(Singleton.class)
                .supplier(
                        recorder.sites(found.sites.stream().map(FoundSite::spec).toList()))
                .done();
    }

    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(SyntheticBeansRuntimeInitBuildItem.class)
    @Consume(TlsRegistryBuildItem.class)
    @Produce(ServiceStartBuildItem.class)
    ShutdownListenerBuildItem start(RateLimitRecorder recorder, ShutdownContextBuildItem shutdown) {
        return new ShutdownListenerBuildItem(recorder.start(shutdown));
    }
}
