package dev.ratelimit.runtime.store.cluster.cache;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.infinispan.configuration.global.GlobalAuthorizationConfiguration;
import org.infinispan.configuration.global.GlobalAuthorizationConfigurationBuilder;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.security.AuthorizationPermission;
import org.infinispan.security.mappers.IdentityRoleMapper;
import org.infinispan.server.hotrod.configuration.HotRodServerConfigurationBuilder;

/**
 * TLS, login and authorization for a {@link Server}. The roles are Infinispan's own, such as {@code application}, and one
 * for each permission, such as {@code READ}. A user's name lists its roles, as in {@code READ+WRITE}.
 *
 * @param keyStore the server's key and self-signed certificate, which also serves as a client's trust store
 */
public record ServerSecurity(Path keyStore) {
    /** Of every user, and of the key store. */
    public static final String PASSWORD = "for-tests";

    /** The name in the certificate. Nothing looks it up. */
    public static final String HOST_NAME = "infinispan";

    /** What Quarkus's client uses by default. */
    public static final String MECHANISM = "DIGEST-SHA-512";

    /** Makes a new certificate with the JDK's keytool. */
    public static ServerSecurity create() throws IOException, InterruptedException {
        Path file = Files.createTempDirectory(Files.createDirectories(Path.of("target")), "certificate")
                .resolve("server.p12")
                .toAbsolutePath();
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=" + HOST_NAME,
                "-storepass",
                PASSWORD,
                "-keystore",
                file.toString());
        if (new ProcessBuilder(command).start().waitFor() != 0) {
            throw new IOException("Failed: " + command);
        }
        return new ServerSecurity(file);
    }

    void configure(GlobalConfigurationBuilder global, HotRodServerConfigurationBuilder endpoint) {
        endpoint.ssl().enable().keyStoreFileName(keyStore.toString()).keyStorePassword(PASSWORD.toCharArray());
        endpoint.authentication()
                .enable()
                .sasl()
                .serverName("infinispan")
                .addAllowedMech(MECHANISM)
                .authenticator(new PasswordAuthenticator());

        GlobalAuthorizationConfigurationBuilder authorization =
                global.security().authorization().enable().principalRoleMapper(new IdentityRoleMapper());
        GlobalAuthorizationConfiguration.DEFAULT_ROLES.forEach(
                (name, role) -> role.getPermissions().forEach(authorization.role(name)::permission));
        for (AuthorizationPermission permission : AuthorizationPermission.values()) {
            authorization.role(permission.name()).permission(permission);
        }
    }
}
