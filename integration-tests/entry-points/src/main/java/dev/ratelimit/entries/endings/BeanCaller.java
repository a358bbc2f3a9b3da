package dev.ratelimit.entries.endings;

import io.smallrye.common.annotation.Blocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.concurrent.CompletionStage;

/** Calls {@link BeanEndings}, and has no limit itself. */
@Path("endings/bean")
public class BeanCaller {

    private final BeanEndings bean;

    BeanCaller(BeanEndings bean) {
        this.bean = bean;
    }

    @GET
    @Path("blocking/{key}")
    @Blocking
    public String blocking(String key) {
        return bean.blocking(key);
    }

    @GET
    @Path("uni/{key}")
    public Uni<String> uni(String key) {
        return bean.uni(key);
    }

    @GET
    @Path("stage/{key}")
    public CompletionStage<String> stage(String key) {
        return bean.stage(key);
    }

    @GET
    @Path("multi/{key}")
    public Multi<String> multi(String key) {
        return bean.multi(key);
    }
}
