package dev.ratelimit.entries;

import static io.quarkus.scheduler.Scheduled.ConcurrentExecution.SKIP;

import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import io.quarkus.scheduler.FailedExecution;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.vertx.ConsumeEvent;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Methods that no client calls. They note what happens to them. */
@Singleton
public class Background {
    private final Queue<String> events = new ConcurrentLinkedQueue<>();
    private final RateLimiter limiter;

    Background(RateLimiter limiter) {
        this.limiter = limiter;
    }

    @Scheduled(every = "1s")
    @RateLimited("hourly")
    void report() {
        ran("report");
    }

    @Scheduled(every = "1s")
    @RateLimited("hourly")
    Uni<Void> reportReactively() {
        ran("report");
        return Uni.createFrom().voidItem();
    }

    @Scheduled(every = "1s", concurrentExecution = SKIP)
    @RateLimited("crawl")
    void crawl() {
        ran("crawl");
    }

    @Incoming("mail")
    @RateLimited("mail")
    void send(String mail) {
        ran(mail);
    }

    @Incoming("alerts")
    @RateLimited(value = "alerts", keyFrom = "host")
    void alert(String host) {
        ran("alert for " + host);
    }

    @ConsumeEvent(value = "blocking", blocking = true)
    @RateLimited(value = "alerts", keyFrom = "host")
    void blockingEvent(String host) {
        ran("event for " + host);
    }

    @ConsumeEvent("reactive")
    @RateLimited(value = "alerts", keyFrom = "host")
    Uni<String> reactiveEvent(String host) {
        ran("event for " + host);
        return Uni.createFrom().item(host);
    }

    void failed(@Observes FailedExecution run) {
        note(run.getExecution().getTrigger().getMethodDescription() + " failed");
    }

    void note(String event) {
        events.add(event);
    }

    List<String> events() {
        return List.copyOf(events);
    }

    private void ran(String what) {
        note(what + (limiter.currentPermit().waited().isZero() ? "" : " after a wait"));
    }
}
