package dev.ratelimit.devui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.RedisProcess;
import io.quarkus.builder.Version;
import io.quarkus.maven.dependency.Dependency;
import io.quarkus.test.QuarkusUnitTest;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpServer;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The page on the management interface, behind a proxy's path prefix, with the buckets in Redis. */
@EnabledIf(value = "canRun", disabledReason = "Chromium, its driver or redis-server is not installed")
class PageBehindProxyTest {

    private static final String HOSTS = "quarkus.redis.hosts";
    private static RedisProcess redis;

    @RegisterExtension
    static final QuarkusUnitTest APP = Shop.with("""
            quarkus.http.auth.basic=true
            quarkus.management.enabled=true
            quarkus.management.host=127.0.0.1
            quarkus.management.test-port=9001
            quarkus.devservices.enabled=false
            quarkus.rate-limit.remote.redis=default
            """)
            .setForcedDependencies(List.of(Dependency.of("io.quarkus", "quarkus-redis-client", Version.getVersion())))
            .setBeforeAllCustomizer(() -> {
                try {
                    redis = RedisProcess.started();
                    System.setProperty(HOSTS, redis.url());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            })
            .setAfterAllCustomizer(() -> {
                System.clearProperty(HOSTS);
                try {
                    redis.close();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });

    @Inject
    Vertx vertx;

    static boolean canRun() {
        return Browser.isInstalled() && RedisProcess.isAvailable();
    }

    /** Passes {@code /tools/limits} on as {@code /q}. */
    private HttpServer proxy() {
        HttpClient client = vertx.createHttpClient();
        return vertx.createHttpServer()
                .requestHandler(request -> request.body()
                        .compose(body -> client.request(
                                        request.method(),
                                        9001,
                                        "127.0.0.1",
                                        request.uri().replaceFirst("^/tools/limits/", "/q/"))
                                .compose(onward -> {
                                    onward.headers().setAll(request.headers());
                                    return onward.send(body);
                                }))
                        .onSuccess(answer -> {
                            request.response()
                                    .setStatusCode(answer.statusCode())
                                    .headers()
                                    .setAll(answer.headers());
                            request.response().send(answer);
                        }))
                .listen(0, "127.0.0.1")
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    @Test
    void anOperatorBlocksACaller() {
        HttpServer proxy = proxy();
        try (Browser browser = new Browser()) {
            Shop.calls(3, "api", "ann");
            browser.visit(
                    "http://olga:secret@127.0.0.1:" + proxy.actualPort() + "/tools/limits/rate-limit#/policies/api");
            browser.sees("header", "Store: remote, available", ": up");
            browser.sees("#callers", "ann 3 0");
            browser.activate("#callers a");
            browser.sees("#caller", "3 of 20");
            browser.click("form[name=block] button");
            browser.sees("#message", "Blocked ann");

            assertThat(Shop.calls(1, "api", "ann")).isEqualTo(429);
        } finally {
            proxy.close();
        }
    }
}
