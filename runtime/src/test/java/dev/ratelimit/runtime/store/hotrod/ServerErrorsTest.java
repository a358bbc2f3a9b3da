package dev.ratelimit.runtime.store.hotrod;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.remote.ServerException;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.infinispan.client.hotrod.exceptions.TransportException;
import org.junit.jupiter.api.Test;

class ServerErrorsTest {

    @Test
    void theFailuresThatTheStoreTreatsApartAreTranslated() {
        Map<Throwable, ServerException.Kind> kinds = Map.of(
                new IllegalStateException(new CertificateException()), ServerException.Kind.SECURITY,
                new IllegalStateException("ISPN005066: Cache 'rate-limit.shop.global' is not ready"),
                        ServerException.Kind.NOT_READY,
                new CompletionException(new TransportException("closed", null)), ServerException.Kind.UNREACHABLE);

        kinds.forEach((failure, kind) ->
                assertThat(ServerErrors.translate(failure)).hasFieldOrPropertyWithValue("kind", kind));
        assertThat(ServerErrors.translate(new IllegalStateException())).isNotInstanceOf(ServerException.class);
    }
}
