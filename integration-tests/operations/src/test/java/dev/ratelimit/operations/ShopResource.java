package dev.ratelimit.operations;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;

@Path("/")
public class ShopResource implements Catalog {
    @GET
    @Path("orders")
    @RateLimited("orders")
    @RateLimited("trial")
    public String orders() {
        return "";
    }

    @GET
    @Path("exports")
    @RateLimited("locking")
    public String exports() {
        return "exports";
    }

    @GET
    @Path("line")
    @RateLimited("line")
    public String line() {
        return "";
    }

    @GET
    @Path("free")
    @RateLimited("trial")
    @RateLimited("off")
    public String free() {
        return "";
    }

    @GET
    @Path("admin/{id}")
    public String read(@PathParam("id") String id) {
        return "";
    }

    @POST
    @Path("admin/{id}")
    public String change(@PathParam("id") String id) {
        return "";
    }

    @GET
    @Path("described")
    @RateLimited("orders")
    @APIResponse(responseCode = "429", description = "Our own words")
    public String described() {
        return "";
    }

    @Override
    public String inherited() {
        return "";
    }
}
