package dev.ratelimit.databases;

import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import jakarta.enterprise.inject.Instance;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.WebApplicationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

@Path("/orders/{caller}")
public class OrdersResource {
    private final RateLimiter limiter;
    private final Instance<DataSource> datasource;

    OrdersResource(RateLimiter limiter, Instance<DataSource> datasource) {
        this.limiter = limiter;
        this.datasource = datasource;
    }

    @GET
    @RateLimited(value = "orders", keyFrom = "caller")
    public String order(@PathParam("caller") String caller) {
        return "";
    }

    @GET
    @Path("used")
    public long used(@PathParam("caller") String caller) {
        return limiter.policy("orders").key(caller).peekAndAwait().used();
    }

    @GET
    @Path("rolled-back")
    @Transactional
    public void rolledBack(@PathParam("caller") String caller) throws SQLException {
        try (Connection connection = datasource.get().getConnection();
                Statement insert = connection.createStatement()) {
            insert.execute("INSERT INTO orders VALUES (1)");
            limiter.policy("orders").key(caller).acquireAndAwait();
        }
        throw new WebApplicationException(409);
    }

    @GET
    @Path("with-all-connections")
    @SuppressWarnings("try")
    public String withAllConnections(@PathParam("caller") String caller) throws SQLException {
        try (Connection first = datasource.get().getConnection();
                Connection second = datasource.get().getConnection()) {
            limiter.policy("orders").key(caller).acquireAndAwait();
            return "";
        }
    }
}
