package dev.ratelimit.runtime.engine;

import dev.ratelimit.KeyResolver;
import dev.ratelimit.PlanResolver;
import dev.ratelimit.RateLimitChange;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.entry.MethodSpec;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.store.remote.RemoteServers;
import dev.ratelimit.runtime.time.SteadyClock;
import io.quarkus.arc.All;
import io.quarkus.runtime.ExecutorRecorder;
import io.quarkus.runtime.LaunchMode;
import io.quarkus.runtime.ThreadPoolConfig;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.config.SmallRyeConfig;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.config.ConfigProvider;

/** Makes the engine from the application's configuration and beans. */
@Singleton
public class EngineProducer {

    /**
     * What the build found in the application.
     *
     * @param injectsAdmin whether it can make live changes from code
     */
    public record BuildResult(List<MethodSpec> methods, boolean injectsAdmin, boolean hasInfinispan) {}

    @Produces
    @Singleton
    Engine engine(
            BuildResult build,
            @Any Instance<KeyResolver> keyBeans,
            @Any Instance<PlanResolver> planBeans,
            RegistryTls tls,
            @Any Instance<RemoteServers> remote,
            ThreadPoolConfig threadPool,
            @All List<DecisionListener> listeners,
            Event<RateLimitChange> changes) {
        Settings settings = settings(build);
        Engine.Application application = new Engine.Application(
                build.methods(),
                ResolverBeans.find(settings, keyBeans, planBeans),
                listeners,
                new ChangeEvents(changes),
                ExecutorRecorder.getMaxSize(threadPool));
        return Engine.start(settings, application, clock -> storage(settings, build, tls, remote, clock));
    }

    void stop(@Disposes Engine engine) {
        engine.close();
    }

    private static Settings settings(BuildResult build) {
        Settings settings = Settings.read(ConfigProvider.getConfig().unwrap(SmallRyeConfig.class));
        return LaunchMode.current() == LaunchMode.NORMAL && DefaultFolder.isNeeded(settings, build.injectsAdmin())
                ? settings.withDefaultFolders(DefaultFolder.PARENT)
                : settings;
    }

    private static Storage storage(
            Settings settings, BuildResult build, RegistryTls tls, Instance<RemoteServers> remote, SteadyClock clock) {
        if (!settings.enabled()) {
            return Stores.none(clock);
        }
        Settings.Remote server = settings.remote();
        if (server != null) {
            Instance<RemoteServers> clients =
                    remote.select(Identifier.Literal.of(server.kind().property()));
            if (!clients.isResolvable()) {
                throw new ConfigurationException(
                        server.setting() + ": " + server.kind().lacksExtension());
            }
            return Stores.remote(settings, clients.get(), clock);
        }
        if (settings.cluster() == null) {
            return Stores.local(settings, clock);
        }
        if (!build.hasInfinispan()) {
            throw new ConfigurationException(
                    "quarkus.rate-limit.cluster: a cluster needs org.infinispan:infinispan-core, which this application excludes."
                            + " Remove the exclusion, or use a remote store in place of cluster.members or cluster.dns");
        }
        String tlsName = settings.cluster().tlsConfigurationName();
        return Stores.clustered(settings, tlsName == null ? null : tls.open(tlsName), clock);
    }
}
