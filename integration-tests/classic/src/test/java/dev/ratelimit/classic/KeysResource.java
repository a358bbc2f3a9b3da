package dev.ratelimit.classic;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.CookieParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;

/** Each endpoint answers with the value that it sees. */
@Path("/keys")
public class KeysResource {
    @GET
    @Path("query")
    @RateLimited("by-query")
    public String query(@QueryParam("k") String key) {
        return String.valueOf(key);
    }

    @GET
    @Path("routed")
    public String routed(@QueryParam("k") String key) {
        return String.valueOf(key);
    }

    @GET
    @Path("cookie")
    @RateLimited("by-cookie")
    public String cookie(@CookieParam("k") String key) {
        return String.valueOf(key);
    }

    @GET
    @Path("text/{k}")
    @RateLimited("by-path")
    public String text(@PathParam("k") String key) {
        return key;
    }

    @GET
    @Path("number/{k}")
    @RateLimited("by-path")
    public String number(@PathParam("k") long key) {
        return String.valueOf(key);
    }

    @GET
    @Path("strict")
    @RateLimited("strict")
    public String strict() {
        return "ran";
    }
}
