package dev.ratelimit.entries;

import dev.ratelimit.RateLimited;
import dev.ratelimit.runtime.engine.Engine;
import io.smallrye.reactive.messaging.memory.InMemoryConnector;
import io.vertx.core.eventbus.EventBus;
import jakarta.enterprise.inject.Any;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import javax.management.JMException;
import javax.management.ObjectName;
import org.eclipse.microprofile.reactive.messaging.Message;

/** Lets the tests feed the {@link Background} methods, and see what has happened. */
@Path("control")
public class ControlResource {
    private final Background background;
    private final InMemoryConnector channels;
    private final EventBus bus;
    private final Engine engine;

    ControlResource(Background background, @Any InMemoryConnector channels, EventBus bus, Engine engine) {
        this.background = background;
        this.channels = channels;
        this.bus = bus;
        this.engine = engine;
    }

    @GET
    @Path("events")
    public String events() {
        return String.join("\n", background.events());
    }

    @GET
    @Path("waiting")
    public String waiting() {
        return Integer.toString(engine.limiter().waiting("queue"));
    }

    @GET
    @Path("channel/{name}/{payloads}")
    public void send(String name, String payloads) {
        for (String payload : payloads.split(",", -1)) {
            channels.source(name).send(Message.of(payload).withNack(failure -> {
                background.note(payload + " nacked with " + failure.getClass().getSimpleName());
                return CompletableFuture.completedFuture(null);
            }));
        }
    }

    @GET
    @Path("bus/{address}/{payload}")
    public void publish(String address, String payload) {
        bus.send(address, payload);
    }

    @GET
    @Path("bus/{address}/{payload}/reply")
    public CompletionStage<String> request(String address, String payload) {
        return bus.request(address, payload)
                .map("replied")
                .otherwise(Throwable::getMessage)
                .toCompletionStage();
    }

    @GET
    @Path("rest")
    @RateLimited("two")
    public String rest() {
        return Here.text();
    }

    /** The number of objects on the heap after a full collection. */
    @GET
    @Path("objects")
    public String objects() throws JMException {
        String histogram = (String) ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "gcClassHistogram",
                        new Object[] {new String[0]},
                        new String[] {String[].class.getName()});
        return histogram.substring(histogram.lastIndexOf("Total")).split(" +", -1)[1];
    }
}
