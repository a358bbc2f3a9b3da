package dev.ratelimit.entries;

import io.grpc.Metadata;
import io.quarkus.arc.lookup.LookupIfProperty;
import io.quarkus.grpc.auth.GrpcSecurityMechanism;
import io.quarkus.security.credential.PasswordCredential;
import io.quarkus.security.identity.request.AuthenticationRequest;
import io.quarkus.security.identity.request.UsernamePasswordAuthenticationRequest;
import jakarta.inject.Singleton;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** Basic authentication for the separate gRPC server. The Vert.x server uses HTTP's. */
@Singleton
@LookupIfProperty(name = "quarkus.grpc.server.use-separate-server", stringValue = "true")
class GrpcLogin implements GrpcSecurityMechanism {
    private static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

    @Override
    public boolean handles(Metadata metadata) {
        return metadata.containsKey(AUTHORIZATION);
    }

    @Override
    public AuthenticationRequest createAuthenticationRequest(Metadata metadata) {
        String encoded = String.valueOf(metadata.get(AUTHORIZATION)).substring("Basic ".length());
        String[] login = new String(Base64.getDecoder().decode(encoded), StandardCharsets.UTF_8).split(":", 2);
        return new UsernamePasswordAuthenticationRequest(login[0], new PasswordCredential(login[1].toCharArray()));
    }
}
