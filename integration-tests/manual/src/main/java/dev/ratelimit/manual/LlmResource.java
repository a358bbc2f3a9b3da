package dev.ratelimit.manual;

import dev.ratelimit.Permit;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import io.smallrye.mutiny.Multi;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.concurrent.atomic.AtomicLong;

@Path("/llm")
public class LlmResource {
    public record Prompt(String text, Integer maxTokens) {}

    @Inject
    RateLimiter limiter;

    @POST
    @Produces(MediaType.SERVER_SENT_EVENTS)
    @RateLimited("llm-requests")
    @RateLimited(value = "llm", costFrom = "prompt.maxTokens", defaultCost = 1000)
    public Multi<String> complete(Prompt prompt) {
        Permit permit = limiter.currentPermit();
        AtomicLong used = new AtomicLong();
        return askModel(prompt).invoke(used::incrementAndGet).onTermination().invoke(() -> permit.settle(used.get()));
    }

    // Replace this with your model. It repeats the prompt, one word for each token.
    private static Multi<String> askModel(Prompt prompt) {
        return Multi.createFrom().items(prompt.text().split(" ", -1));
    }
}
