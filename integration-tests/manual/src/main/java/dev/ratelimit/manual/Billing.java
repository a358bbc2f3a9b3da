package dev.ratelimit.manual;

import dev.ratelimit.Caller;
import dev.ratelimit.Plan;
import dev.ratelimit.PlanResolver;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

@ApplicationScoped
@Identifier("billing")
public class Billing implements PlanResolver {
    @Inject
    Accounts accounts;

    @Override
    public Uni<Plan> plan(Caller caller) {
        return accounts.find(caller.key().orElse(""))
                .map(account -> account == null ? null : Plan.named(account.plan()));
    }
}
