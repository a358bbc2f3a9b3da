package dev.ratelimit.entries.endings;

import dev.ratelimit.RateLimited;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletionStage;

/** A bean that is no entry point. {@link BeanCaller} calls it. */
@ApplicationScoped
@RateLimited("calls")
@RateLimited("failures")
@RateLimited("turns")
public class BeanEndings {

    private final Work work;

    BeanEndings(Work work) {
        this.work = work;
    }

    String blocking(String key) {
        return work.plain(key);
    }

    Uni<String> uni(String key) {
        return work.uni(key);
    }

    CompletionStage<String> stage(String key) {
        return work.stage(key);
    }

    Multi<String> multi(String key) {
        return work.multi(key);
    }
}
