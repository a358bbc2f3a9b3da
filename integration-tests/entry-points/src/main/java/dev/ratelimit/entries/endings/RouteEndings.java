package dev.ratelimit.entries.endings;

import dev.ratelimit.RateLimited;
import io.quarkus.vertx.web.Param;
import io.quarkus.vertx.web.Route;
import io.quarkus.vertx.web.RouteBase;
import io.smallrye.common.annotation.Blocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletionStage;

/** Reactive routes. */
@ApplicationScoped
@RouteBase(path = "endings/routes")
@RateLimited("calls")
@RateLimited("failures")
@RateLimited("turns")
public class RouteEndings {

    private final Work work;

    RouteEndings(Work work) {
        this.work = work;
    }

    @Route(path = "plain/:key")
    String plain(@Param String key) {
        return work.plain(key);
    }

    @Route(path = "blocking/:key")
    @Blocking
    String blocking(@Param String key) {
        return work.plain(key);
    }

    @Route(path = "uni/:key")
    Uni<String> uni(@Param String key) {
        return work.uni(key);
    }

    @Route(path = "stage/:key")
    CompletionStage<String> stage(@Param String key) {
        return work.stage(key);
    }

    @Route(path = "multi/:key")
    Multi<String> multi(@Param String key) {
        return work.multi(key);
    }
}
