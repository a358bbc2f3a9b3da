package dev.ratelimit.runtime.store.cluster.cache;

import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.sasl.AuthorizeCallback;
import javax.security.sasl.RealmCallback;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import org.infinispan.security.GroupPrincipal;
import org.infinispan.server.core.security.sasl.SaslAuthenticator;
import org.infinispan.server.core.security.sasl.SubjectSaslServer;
import org.wildfly.security.auth.callback.AvailableRealmsCallback;
import org.wildfly.security.sasl.digest.DigestServerFactory;

/** Checks passwords with Elytron, as Infinispan Server does. It stands in for the server's file of users. */
final class PasswordAuthenticator implements SaslAuthenticator {

    @Override
    public SaslServer createSaslServer(
            String mechanism, List<Principal> principals, String protocol, String serverName, Map<String, String> props)
            throws SaslException {
        SaslServer digest = new DigestServerFactory()
                .createSaslServer(mechanism, protocol, serverName, props, PasswordAuthenticator::answer);
        return new SubjectSaslServer(digest, principals, null) {
            @Override
            public Object getNegotiatedProperty(String name) {
                return SUBJECT.equals(name) ? subject(getAuthorizationID()) : super.getNegotiatedProperty(name);
            }
        };
    }

    static Subject subject(String user) {
        Set<Principal> groups =
                Stream.of(user.split("\\+")).map(GroupPrincipal::new).collect(Collectors.toSet());
        return new Subject(true, groups, Set.of(), Set.of());
    }

    private static void answer(Callback[] callbacks) throws UnsupportedCallbackException {
        for (Callback callback : callbacks) {
            if (callback instanceof PasswordCallback password) {
                password.setPassword(ServerSecurity.PASSWORD.toCharArray());
            } else if (callback instanceof AvailableRealmsCallback realms) {
                realms.setRealmNames("default");
            } else if (callback instanceof AuthorizeCallback user) {
                user.setAuthorized(user.getAuthenticationID().equals(user.getAuthorizationID()));
            } else if (!(callback instanceof NameCallback || callback instanceof RealmCallback)) {
                throw new UnsupportedCallbackException(callback);
            }
        }
    }
}
