package dev.ratelimit.runtime.devui;

import dev.ratelimit.runtime.admin.http.DevAccess;
import io.quarkus.devui.runtime.LocalHostOnlyFilter;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.ConfigProvider;

/** The Dev UI's own check of the host. */
@Singleton
public class DevUiHosts implements DevAccess {
    private final LocalHostOnlyFilter filter = new LocalHostOnlyFilter(ConfigProvider.getConfig()
            .getOptionalValues("quarkus.dev-ui.hosts", String.class)
            .orElse(null));

    @Override
    public void handle(RoutingContext routing) {
        filter.handle(routing);
    }
}
