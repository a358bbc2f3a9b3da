package dev.ratelimit.manual;

import io.quarkus.security.Authenticated;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

@Path("/account")
@Authenticated
public class AccountResource {
    @GET
    public String show() {
        return "Welcome";
    }
}
