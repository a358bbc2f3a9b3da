package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimited;
import io.quarkus.test.QuarkusDevModeTest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.UUID;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FolderReloadTest {

    @RegisterExtension
    static final QuarkusDevModeTest APP = new QuarkusDevModeTest()
            .withApplicationRoot(jar -> jar.addClass(Resource.class)
                    .addAsResource(new StringAsset(Apps.expand(".default.per-key=3/d\n")), "application.properties"));

    @Path("/")
    public static class Resource {
        @GET
        @RateLimited
        public void get() {}
    }

    @Test
    void bucketsSurviveAReloadOnlyOnceAFolderIsSet() {
        assertThat(Apps.statuses(4, "/")).containsExactly(204, 204, 204, 429);

        String property = "quarkus.rate-limit.store.directory=target/buckets-" + UUID.randomUUID();
        APP.modifyResourceFile("application.properties", text -> text + property);
        assertThat(Apps.statuses(2, "/")).containsExactly(204, 204);

        APP.modifyResourceFile("application.properties", text -> text.replace("=3/d", "=4/d"));
        assertThat(Apps.statuses(3, "/")).containsExactly(204, 204, 429);
    }
}
