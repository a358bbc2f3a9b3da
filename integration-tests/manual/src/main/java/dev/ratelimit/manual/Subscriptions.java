package dev.ratelimit.manual;

import dev.ratelimit.Caller;
import dev.ratelimit.Plan;
import dev.ratelimit.PlanResolver;
import io.quarkus.cache.CacheResult;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.smallrye.mutiny.unchecked.Unchecked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.sql.SQLException;
import javax.sql.DataSource;

@ApplicationScoped
@Identifier("subscriptions")
public class Subscriptions implements PlanResolver {
    @Inject
    DataSource database;

    @Override
    public Uni<Plan> plan(Caller caller) {
        return find(caller.key().orElse(""));
    }

    @CacheResult(cacheName = "plans")
    Uni<Plan> find(String customer) {
        return Uni.createFrom()
                .item(Unchecked.supplier(() -> read(customer)))
                .runSubscriptionOn(Infrastructure.getDefaultWorkerPool());
    }

    private Plan read(String customer) throws SQLException {
        try (var connection = database.getConnection();
                var query = connection.prepareStatement("SELECT plan, since FROM subscription WHERE customer = ?")) {
            query.setString(1, customer);
            var row = query.executeQuery();
            return row.next()
                    ? Plan.named(row.getString(1))
                            .renewingFrom(row.getTimestamp(2).toInstant())
                    : Plan.named("free");
        }
    }
}
