package dev.ratelimit.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.caller.address.Proxies;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxyReaderTest {

    private static final Map<String, List<String>> HEADERS =
            Map.of("X-Forwarded-For", List.of("192.0.2.1"), "Forwarded", List.of("for=192.0.2.2"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            10.0.0.0/8                 | ~enabled=true                             | 10.1.1.1  | 192.0.2.1
            10.0.0.0/8                 | ~enabled=true                             | 11.1.1.1  | 11.1.1.1
            proxy.test, 10.1.1.1:8084  | ~enabled=true                             | 10.1.1.1  | 192.0.2.1
            localhost                  | ~enabled=true                             | 127.0.0.1 | 192.0.2.1
            [0:0:0:0:0:0:0:1]:8084     | ~enabled=true                             | ::1       | 192.0.2.1
            ::1/128                    | ~enabled=true                             | ::1       | 192.0.2.1
            10.0.0.0/8                 | quarkus.http.proxy.allow-forwarded=true   | 10.1.1.1  | 192.0.2.2
            10.0.0.0/8                 | ~forwarded-header=Forwarded               | 10.1.1.1  | 192.0.2.2
            10.0.0.0/8                 | ~trusted-proxies=172.16.0.0/12            | 10.1.1.1  | 10.1.1.1
            10.0.0.0/8                 | ~trusted-hops=0                           | 10.1.1.1  | 10.1.1.1
            """)
    void withoutAListOfOurOwnQuarkussProxiesAreTrusted(String ofQuarkus, String more, String peer, String caller) {
        Proxies proxies = new Sources()
                .properties("quarkus.http.proxy.trusted-proxies=" + ofQuarkus + "\n" + more)
                .read()
                .proxies();

        assertThat(proxies.caller(Address.parse(peer), name -> HEADERS.getOrDefault(name, List.of())))
                .isEqualTo(Address.parse(caller));
    }
}
