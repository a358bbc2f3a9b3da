package dev.ratelimit.entries;

import dev.ratelimit.RateLimited;
import io.smallrye.graphql.api.federation.FieldSet;
import io.smallrye.graphql.api.federation.Key;
import java.util.List;
import org.eclipse.microprofile.graphql.GraphQLApi;
import org.eclipse.microprofile.graphql.Query;

/** Federated entities, which a gateway asks for through {@code _entities}. */
@GraphQLApi
public class Entities {

    @Key(fields = @FieldSet("id"))
    public record Product(String id, String here) {}

    @Key(fields = @FieldSet("id"))
    public record Shop(String id, String here) {}

    @Query
    @RateLimited("once")
    public List<Product> products(List<String> id) {
        return id.stream().map(each -> new Product(each, Here.text())).toList();
    }

    @Query
    @RateLimited("three")
    public Shop shop(String id) {
        return new Shop(id, Here.text());
    }
}
