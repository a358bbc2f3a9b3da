package dev.ratelimit.manual;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

@Path("hello")
public class HelloResource {

    @GET
    @RateLimited("hello")
    public String hello() {
        return "Hello\n";
    }
}
