package dev.ratelimit.deployment;

import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.identity.AuthenticationRequestContext;
import io.quarkus.security.identity.IdentityProvider;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.identity.request.TrustedAuthenticationRequest;
import io.quarkus.security.identity.request.UsernamePasswordAuthenticationRequest;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.security.Principal;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Logs in any name with the password "right", and gives it a role of that name. */
public final class Logins {
    static final AtomicInteger CHECKS = new AtomicInteger();

    /** Of every user. */
    static final Map<String, Object> ATTRIBUTES = new ConcurrentHashMap<>();

    private Logins() {}

    public record Person(String name) implements SecurityIdentity {
        @Override
        public Principal getPrincipal() {
            return () -> name;
        }

        @Override
        public boolean isAnonymous() {
            return false;
        }

        @Override
        public Set<String> getRoles() {
            return Set.of("user", name);
        }

        @Override
        public boolean hasRole(String role) {
            return getRoles().contains(role);
        }

        @Override
        public Set<java.security.Permission> getPermissions() {
            return Set.of();
        }

        @Override
        public <T extends io.quarkus.security.credential.Credential> T getCredential(Class<T> type) {
            return null;
        }

        @Override
        public Set<io.quarkus.security.credential.Credential> getCredentials() {
            return Set.of();
        }

        @SuppressWarnings({"TypeParameterUnusedInFormals", "unchecked"})
        @Override
        public <T> T getAttribute(String key) {
            return (T) ATTRIBUTES.get(key);
        }

        @Override
        public Map<String, Object> getAttributes() {
            return Map.of();
        }

        @Override
        public Uni<Boolean> checkPermission(java.security.Permission permission) {
            return Uni.createFrom().item(false);
        }
    }

    @Singleton
    public static class Passwords implements IdentityProvider<UsernamePasswordAuthenticationRequest> {
        @Override
        public Class<UsernamePasswordAuthenticationRequest> getRequestType() {
            return UsernamePasswordAuthenticationRequest.class;
        }

        @Override
        public Uni<SecurityIdentity> authenticate(
                UsernamePasswordAuthenticationRequest request, AuthenticationRequestContext context) {
            return context.runBlocking(() -> {
                CHECKS.incrementAndGet();
                if (!new String(request.getPassword().getPassword()).equals("right")) {
                    throw new AuthenticationFailedException();
                }
                return new Person(request.getUsername());
            });
        }
    }

    @Singleton
    public static class Sessions implements IdentityProvider<TrustedAuthenticationRequest> {
        @Override
        public Class<TrustedAuthenticationRequest> getRequestType() {
            return TrustedAuthenticationRequest.class;
        }

        @Override
        public Uni<SecurityIdentity> authenticate(
                TrustedAuthenticationRequest request, AuthenticationRequestContext context) {
            return Uni.createFrom().item(new Person(request.getPrincipal()));
        }
    }
}
