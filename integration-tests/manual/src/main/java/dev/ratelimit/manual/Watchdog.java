package dev.ratelimit.manual;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitChange;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import org.jboss.logging.Logger;

@ApplicationScoped
class Watchdog {
    private static final Logger LOG = Logger.getLogger(Watchdog.class);

    @Inject
    RateLimitAdmin admin;

    void blockTheBusiest() {
        admin.top("api").stream()
                .filter(busy -> busy.refused() > 10_000)
                .forEach(busy -> admin.byId("api", busy.id()).limit("blocked", Duration.ofHours(1)));
    }

    void audit(@Observes RateLimitChange change) {
        LOG.infof("%s has changed %s", change.by(), change.policy());
    }
}
