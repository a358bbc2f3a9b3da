package dev.ratelimit.example;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Each endpoint names a policy, whose limits are in {@code application.properties}. */
@Path("/")
@Produces(MediaType.TEXT_PLAIN)
public class ShopResource {

    private static final List<String> PRODUCTS = List.of("bucket", "funnel", "sieve", "watering can");

    @GET
    @Path("catalog")
    @RateLimited("catalog")
    public String catalog() {
        return lines(PRODUCTS.stream());
    }

    @GET
    @Path("orders")
    @RateLimited("orders")
    public String orders() {
        return "No open orders\n";
    }

    @GET
    @Path("search")
    @RateLimited("search")
    public String search(@QueryParam("q") @DefaultValue("") String query) {
        return lines(PRODUCTS.stream().filter(product -> product.contains(query)));
    }

    @GET
    @Path("stock")
    @RateLimited("stock")
    public String stock() {
        return lines(PRODUCTS.stream().map(product -> product + ": in stock"));
    }

    @GET
    @Path("delivery")
    @RateLimited("delivery")
    public String delivery() {
        return "Orders placed today arrive tomorrow\n";
    }

    @GET
    @Path("offers")
    @RateLimited("offers")
    public String offers() {
        return "Two buckets for the price of one\n";
    }

    @GET
    @Path("prices")
    @RateLimited("prices")
    public String prices() {
        return "A bucket costs 3\n";
    }

    @GET
    @Path("reviews")
    @RateLimited("reviews")
    public String reviews() {
        return "No reviews yet\n";
    }

    @GET
    @Path("returns")
    @RateLimited("returns")
    public String returns() {
        return "Nothing to return\n";
    }

    @GET
    @Path("report")
    @RateLimited("report")
    public String report() {
        return PRODUCTS.size() + " products in stock\n";
    }

    private static String lines(Stream<String> products) {
        return products.map(product -> product + "\n").collect(Collectors.joining());
    }
}
