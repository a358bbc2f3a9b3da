package dev.ratelimit.entries;

import dev.ratelimit.RateLimited;
import io.smallrye.common.annotation.NonBlocking;
import java.util.Collections;
import java.util.List;
import org.eclipse.microprofile.graphql.GraphQLApi;
import org.eclipse.microprofile.graphql.Source;

/** Quarkus accepts {@link NonBlocking} for a batch method only on its class. */
@GraphQLApi
@NonBlocking
public class BatchFields {
    @RateLimited("three")
    public List<String> batchOnEventLoop(@Source List<Fields.Item> items) {
        return Collections.nCopies(items.size(), Here.text());
    }
}
