package dev.ratelimit.manual;

import io.quarkus.security.identity.AuthenticationRequestContext;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.identity.SecurityIdentityAugmentor;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;

@ApplicationScoped
public class Subscriptions implements SecurityIdentityAugmentor {
    @Override
    public Uni<SecurityIdentity> augment(SecurityIdentity identity, AuthenticationRequestContext context) {
        if (identity.isAnonymous()) {
            return Uni.createFrom().item(identity);
        }
        // Replace these values with your own lookup.
        String plan = identity.getPrincipal().getName().equals("bob") ? "pro" : "free";
        SecurityIdentity subscriber = QuarkusSecurityIdentity.builder(identity)
                .addAttribute("plan", plan)
                .addAttribute("tenant", "acme")
                .build();
        return Uni.createFrom().item(subscriber);
    }
}
