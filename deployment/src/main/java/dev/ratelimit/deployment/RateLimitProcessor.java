package dev.ratelimit.deployment;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimited;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.EngineProducer;
import dev.ratelimit.runtime.engine.EngineTestControl;
import dev.ratelimit.runtime.engine.RateLimitRecorder;
import dev.ratelimit.runtime.engine.RegistryTls;
import dev.ratelimit.runtime.entry.CurrentScope;
import dev.ratelimit.runtime.entry.RefusalLogs;
import dev.ratelimit.runtime.entry.api.RateLimiterImpl;
import dev.ratelimit.runtime.entry.cdi.BodyInterceptor;
import dev.ratelimit.runtime.entry.cdi.Interception;
import dev.ratelimit.runtime.entry.cdi.RateLimitInterceptor;
import dev.ratelimit.runtime.observe.DecisionEvents;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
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
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.builditem.ShutdownContextBuildItem;
import io.quarkus.deployment.builditem.ShutdownListenerBuildItem;
import io.quarkus.tls.deployment.spi.TlsRegistryBuildItem;
import jakarta.inject.Singleton;
import java.util.Map;
import org.jboss.jandex.DotName;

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
                        BodyInterceptor.class,
                        Interception.class,
                        EngineProducer.class,
                        RegistryTls.class,
                        DecisionEvents.class,
                        RateLimiterImpl.class,
                        RefusalLogs.class,
                        CurrentScope.class)
                .setUnremovable()
                .build();
    }

    /** Not every client's extension has a capability to ask for. */
    @BuildStep
    void remoteStores(BuildProducer<AdditionalBeanBuildItem> beans) {
        Map.of(
                        "io.quarkus.infinispan.client.runtime.InfinispanClientProducer", "hotrod.QuarkusClients",
                        "io.quarkus.redis.client.RedisClientName", "redis.RedisClients",
                        "io.quarkus.agroal.runtime.AgroalDataSourceUtil", "postgres.Datasources")
                .forEach((ofExtension, finder) -> {
                    if (QuarkusClassLoader.isClassPresentAtRuntime(ofExtension)) {
                        beans.produce(new AdditionalBeanBuildItem("dev.ratelimit.runtime.store." + finder));
                    }
                });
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
    SyntheticBeanBuildItem buildResult(
            LimitedMethodsBuildItem found, BeanDiscoveryFinishedBuildItem beans, RateLimitRecorder recorder) {
        DotName admin = DotName.createSimple(RateLimitAdmin.class);
        boolean injectsAdmin = beans.getInjectionPoints().stream()
                .anyMatch(point -> point.getRequiredType().name().equals(admin));
        return SyntheticBeanBuildItem.configure(EngineProducer.BuildResult.class)
                .scope(Singleton.class)
                .supplier(recorder.buildResult(
                        found.methods.stream().map(FoundMethod::spec).toList(),
                        injectsAdmin,
                        QuarkusClassLoader.isClassPresentAtRuntime("org.infinispan.manager.DefaultCacheManager")))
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
