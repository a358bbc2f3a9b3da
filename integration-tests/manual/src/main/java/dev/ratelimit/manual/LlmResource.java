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

    /** Answers with the prompt's own words. */
    static class Model {
        Multi<String> stream(Prompt prompt) {
            return Multi.createFrom()
                    .items(prompt.text().split(" ", -1))
                    .select()
                    .first(prompt.maxTokens() == null ? 1000 : prompt.maxTokens());
        }
    }

    private final Model model = new Model();

    @Inject
    RateLimiter limiter;

    @POST
    @Produces(MediaType.SERVER_SENT_EVENTS)
    @RateLimited("llm-requests")
    @RateLimited(value = "llm", costFrom = "prompt.maxTokens", defaultCost = 1000)
    public Multi<String> complete(Prompt prompt) {
        Permit permit = limiter.currentPermit();
        AtomicLong used = new AtomicLong();
        return model.stream(prompt)
                .invoke(used::incrementAndGet)
                .onTermination()
                .invoke(() -> permit.settle(used.get()));
    }

    public void charge(String user, long estimate, long actual) {
        Permit permit = limiter.policy("llm").key(user).cost(estimate).acquireAndAwait();
        permit.settle(actual);
    }
}
