package dev.ratelimit.classic;

import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.ext.Provider;
import java.util.concurrent.CompletionStage;
import org.jboss.resteasy.spi.AsyncResponseProvider;

/** Lets endpoints return a {@link Uni}, which RESTEasy Classic does not know by itself. */
@Provider
public class UniResponses implements AsyncResponseProvider<Uni<?>> {

    @Override
    public CompletionStage<?> toCompletionStage(Uni<?> response) {
        return response.subscribeAsCompletionStage();
    }
}
