package dev.ratelimit.runtime.entry;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.User;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.identity.SecurityIdentity;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the scope of the call that this thread works for. */
@Singleton
public class CurrentScope {

    /** Finds the scope of the current HTTP request. There is no such bean in an application without HTTP. */
    public interface Requests {
        /** Null if there is none. The request scope is active. */
        @Nullable
        CallScope current();
    }

    private static final String KEY = CurrentScope.class.getName();
    private static final ThreadLocal<@Nullable Supplier<CallScope>> ON_THREAD = new ThreadLocal<>();

    private final ManagedContext requestScope = Arc.container().requestContext();
    private final @Nullable Requests requests;
    private final @Nullable CurrentIdentityAssociation association;

    CurrentScope(Instance<Requests> requests, Instance<CurrentIdentityAssociation> association) {
        this.requests = requests.isResolvable() ? requests.get() : null;
        this.association = association.isResolvable() ? association.get() : null;
    }

    /** Makes a scope the current one while the code runs, and also after the call has moved to a worker or into a callback. */
    public static <T> T during(Supplier<CallScope> scope, Callable<T> code) throws Exception {
        Context context = ownContext();
        if (context != null) {
            context.putLocal(KEY, scope);
        }
        Supplier<CallScope> outer = ON_THREAD.get();
        ON_THREAD.set(scope);
        try {
            return code.call();
        } finally {
            ON_THREAD.set(outer);
        }
    }

    /** The scope that {@link #during} has made the current one; null if there is none. */
    public static @Nullable CallScope bound() {
        Supplier<CallScope> scope = ON_THREAD.get();
        Context context = scope != null ? null : ownContext();
        scope = context == null ? scope : context.getLocal(KEY);
        return scope == null ? null : scope.get();
    }

    /** Outside any entry point it is a new scope, which only says who the user is. */
    public CallScope get() {
        CallScope scope = bound();
        if (scope == null && requests != null && requestScope.isActive()) {
            scope = requests.current();
        }
        return scope != null ? scope : CallScope.open(user(), EntryPoint.NONE);
    }

    /** The user in the request scope, with no address. A message handler or a gRPC call may have one. */
    public Origin user() {
        if (association == null || !requestScope.isActive()) {
            return Origin.NOWHERE;
        }
        Uni<SecurityIdentity> identity = association.getDeferredIdentity();
        return new Origin() {
            private volatile @Nullable CompletableFuture<User> user;

            /** Quarkus checks the credentials anew each time that it is asked, so it is asked once. Threads may race, with equal results. */
            @Override
            public CompletableFuture<User> user() {
                if (user == null) {
                    user = User.of(identity);
                }
                return user;
            }
        };
    }

    /** Quarkus gives each request a duplicated context. Any other is shared with other callers. */
    public static @Nullable Context ownContext() {
        Context context = Vertx.currentContext();
        return context != null && VertxContext.isDuplicatedContext(context) ? context : null;
    }
}
