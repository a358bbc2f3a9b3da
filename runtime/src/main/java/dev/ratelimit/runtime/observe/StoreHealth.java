package dev.ratelimit.runtime.observe;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Storage;
import dev.ratelimit.runtime.store.StoreStatus;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/**
 * Reports the store's state, and is always up. A store fails for many nodes at once, and they all go on answering as
 * {@code on-store-failure} says; restarting them or taking them out of service would turn that into an outage.
 */
@Readiness
@Singleton
public class StoreHealth implements HealthCheck {
    private final Storage storage;

    StoreHealth(Engine engine) {
        this.storage = engine.storage();
    }

    @Override
    public HealthCheckResponse call() {
        StoreStatus status = storage.status();
        return HealthCheckResponse.named("Rate limits")
                .withData("store", storage.kind())
                .withData("state", status.failing() ? "failing" : "available")
                .withData("nodes", status.nodes())
                .up()
                .build();
    }
}
