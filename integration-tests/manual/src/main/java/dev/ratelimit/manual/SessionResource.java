package dev.ratelimit.manual;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;

@Path("/session")
public class SessionResource {
    @POST
    @RateLimited(value = "session-name", keyFrom = "username")
    @RateLimited("session")
    public Response logIn(@FormParam("username") String username, @FormParam("password") String password) {
        // Replace this with your own check.
        boolean correct = "ann".equals(username) && "ann-secret".equals(password);
        return Response.status(correct ? 200 : 401).build();
    }
}
