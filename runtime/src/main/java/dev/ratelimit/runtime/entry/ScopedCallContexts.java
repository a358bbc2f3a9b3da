package dev.ratelimit.runtime.entry;

import dev.ratelimit.runtime.caller.User;
import io.quarkus.arc.Arc;
import io.quarkus.arc.DefaultBean;
import io.quarkus.arc.ManagedContext;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.identity.SecurityIdentity;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds the context of a call that is not part of an HTTP request. It may still have a user, as in a message handler. */
@Singleton
@DefaultBean
public class ScopedCallContexts implements CallContext.Provider {

    private final ManagedContext requestScope = Arc.container().requestContext();
    private final @Nullable CurrentIdentityAssociation association;

    public ScopedCallContexts(Instance<CurrentIdentityAssociation> association) {
        this.association = association.isResolvable() ? association.get() : null;
    }

    @Override
    public CallContext current() {
        if (association == null || !requestScope.isActive()) {
            return CallContext.NONE;
        }
        Uni<SecurityIdentity> identity = association.getDeferredIdentity();
        return new CallContext() {
            @Override
            public CompletableFuture<User> user() {
                return User.of(identity);
            }
        };
    }
}
