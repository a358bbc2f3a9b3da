package dev.ratelimit.manual;

import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;

@ApplicationScoped
public class Accounts {
    public record Account(String plan) {}

    private final Map<String, Account> byTenant = Map.of("acme", new Account("gold"));

    public Uni<Account> find(String tenant) {
        return Uni.createFrom().item(() -> byTenant.get(tenant));
    }
}
