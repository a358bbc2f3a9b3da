package dev.ratelimit.runtime.caller.address;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxiesTest {

    private static final String XFF = "X-Forwarded-For";
    private static final Address PEER = Address.parse("10.0.0.1");
    private static final Address CLIENT = Address.parse("203.0.113.7");
    private static final List<AddressRange> TRUSTED = List.of(AddressRange.parse("10.0.0.0/8"));

    private static Address caller(String header, String... lines) {
        return new Proxies(TRUSTED, 0, false, header).caller(PEER, only(header, lines));
    }

    private static Function<String, List<String>> only(String header, String... lines) {
        return name -> name.equalsIgnoreCase(header) ? List.of(lines) : List.of();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            X-Forwarded-For | 203.0.113.7                                    | 203.0.113.7
            X-Forwarded-For | 192.0.2.1,203.0.113.7 , 10.0.0.2               | 203.0.113.7
            X-Forwarded-For | "192.0.2.1, 203.0.113.7                        | 203.0.113.7
            X-Forwarded-For | 10.0.0.3, 10.0.0.2                             | 10.0.0.3
            X-Forwarded-For | 192.0.2.1, unknown                             | 10.0.0.1
            X-Forwarded-For | 192.0.2.1, unknown, 10.0.0.2                   | 10.0.0.2
            X-Forwarded-For | 192.0.2.1,                                     | 10.0.0.1
            X-Forwarded-For | ''                                             | 10.0.0.1
            X-Real-IP       | 203.0.113.7                                    | 203.0.113.7
            forwarded       | For=203.0.113.7                                | 203.0.113.7
            Forwarded       | by=10.0.0.1; for=203.0.113.7;proto=https       | 203.0.113.7
            Forwarded       | for="[2001:db8::1]:4711", for=10.0.0.2         | 2001:db8::1
            Forwarded       | for="192.0.2.1, for=203.0.113.7                | 203.0.113.7
            Forwarded       | for="192.0.2.1, for="203.0.113.7"              | 203.0.113.7
            Forwarded       | for=203.0.113.7;host="a,for=192.0.2.1;b"       | 203.0.113.7
            Forwarded       | for=203.0.113.7;host="a\\",for=192.0.2.1;\\\\" | 203.0.113.7
            Forwarded       | for=203.0.113.7;host=a;for=192.0.2.1           | 10.0.0.1
            Forwarded       | for=192.0.2.1, proto=https                     | 10.0.0.1
            Forwarded       | for=192.0.2.1, for=_hidden                     | 10.0.0.1
            Forwarded       | for=192.0.2.1"                                 | 10.0.0.1
            """)
    void theCallerIsTheFirstUntrustedAddressFromTheRight(String header, String line, String caller) {
        assertThat(caller(header, line)).hasToString(caller);
    }

    @Test
    void severalLinesAreOneList() {
        assertThat(caller(XFF, "192.0.2.1", "192.0.2.2, 203.0.113.7", "10.0.0.2"))
                .isEqualTo(CLIENT);
        assertThat(caller("Forwarded", "for=\"", "for=203.0.113.7", "for=10.0.0.2"))
                .isEqualTo(CLIENT);
        assertThat(caller(XFF)).isEqualTo(PEER);
    }

    @Test
    void onlyTheChosenHeaderOfATrustedPeerCounts() {
        Proxies proxies = new Proxies(TRUSTED, 0, false, XFF);
        assertThat(proxies.caller(PEER, only(XFF, "203.0.113.7"))).isEqualTo(CLIENT);
        assertThat(proxies.caller(CLIENT, only(XFF, "192.0.2.1"))).isEqualTo(CLIENT);
        assertThat(proxies.caller(PEER, only("Forwarded", "for=192.0.2.1"))).isEqualTo(PEER);
    }

    @Test
    void aNewPrefixOrPortMakesNoNewCaller() {
        assertThat(IntStream.range(0, 100).mapToObj(i -> caller(XFF, "192.0.2." + i + ", 203.0.113.7:" + (50001 + i))))
                .containsOnly(CLIENT);
    }

    @Test
    void oneIpv6NetworkIsOneCaller() {
        assertThat(IntStream.range(0, 100)
                        .mapToObj(
                                i -> caller(XFF, "2001:db8:0:1:" + i + "::" + i).grouped(64)))
                .containsOnly(Address.parse("2001:db8:0:1::"));
    }

    @Test
    void readingStopsAtTheBound() {
        assertThat(caller(XFF, "x".repeat(1_000_000) + ", 203.0.113.7")).isEqualTo(CLIENT);
        assertThat(caller(XFF, "203.0.113.7" + ",10.0.0.2".repeat(Hops.MAX_CHARS)))
                .hasToString("10.0.0.2");
        assertThat(caller("Forwarded", "for=203.0.113.7" + ";".repeat(Hops.MAX_CHARS)))
                .isEqualTo(PEER);
    }

    @Test
    void nothingAClientWritesThrowsOrHidesTheProxysEntry() {
        String[] pieces = {
            "\"",
            "\\",
            ",",
            ";",
            "=",
            " ",
            "for=",
            "[",
            "]",
            ":",
            "::",
            ".",
            "%",
            "1",
            "ffff",
            "255",
            "10.0.0.2",
            "192.0.2.1",
            "::ffff:",
            "é",
            "\0",
            "_"
        };
        Random random = new Random(1);
        for (int i = 0; i < 50_000; i++) {
            String junk = random.ints(random.nextInt(10), 0, pieces.length)
                    .mapToObj(piece -> pieces[piece])
                    .collect(Collectors.joining());
            assertThat(caller(XFF, junk + ", 203.0.113.7")).as(junk).isEqualTo(CLIENT);
            assertThat(caller("Forwarded", junk + ",for=\"203.0.113.7:1\";proto=http"))
                    .as(junk)
                    .isEqualTo(CLIENT);
            for (Address found : List.of(caller(XFF, junk), caller("Forwarded", junk))) {
                assertThat(Address.parse(found.toString())).as(junk).isEqualTo(found);
            }
        }
    }

    @Test
    void warnsOnceWhenNobodyIsTrusted() {
        List<String> warnings = new ArrayList<>();
        Logger logger = Logger.getLogger(Proxies.class.getName());
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord entry) {
                warnings.add(entry.getMessage());
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        logger.addHandler(handler);
        try {
            Proxies proxies = new Proxies(List.of(), 0, false, XFF);
            assertThat(proxies.caller(PEER, only("Accept", "*/*"))).isEqualTo(PEER);
            assertThat(warnings).isEmpty();
            assertThat(proxies.caller(PEER, only("Forwarded", "for=192.0.2.1"))).isEqualTo(PEER);
            assertThat(proxies.caller(PEER, only(XFF, "192.0.2.1"))).isEqualTo(PEER);
            assertThat(warnings).singleElement().asString().contains("quarkus.rate-limit.trusted-proxies");
        } finally {
            logger.removeHandler(handler);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "192.0.2.9, 203.0.113.7, 198.51.100.1 | 203.0.113.7",
                "junk, 203.0.113.7, unknown | 203.0.113.7",
                "198.51.100.1 | 192.0.2.200",
                "192.0.2.9, junk, 198.51.100.1 | 192.0.2.200"
            })
    void withTwoHopsTheCallerIsTheSecondEntryFromTheRightOrElseThePeer(String header, String caller) {
        assertThat(new Proxies(List.of(), 2, false, XFF).caller(Address.parse("192.0.2.200"), name -> List.of(header)))
                .hasToString(caller);
    }

    @Test
    void aUnixSocketsPeerIsTrustedOnceAnyProxyIs() {
        SocketAddress unix = SocketAddress.domainSocketAddress("/run/app.sock");
        Function<String, List<String>> headers = name -> List.of("192.0.2.9, 203.0.113.7");

        assertThat(List.of(
                        new Proxies(TRUSTED, 0, false, XFF),
                        new Proxies(List.of(), 1, false, XFF),
                        new Proxies(List.of(), 0, true, XFF)))
                .allSatisfy(proxies ->
                        assertThat(proxies.callerBehind(unix, headers)).hasToString("203.0.113.7"));
        assertThat(new Proxies(List.of(), 0, false, XFF).callerBehind(unix, headers))
                .isNull();
        assertThat(new Proxies(TRUSTED, 0, false, XFF).callerBehind(unix, name -> List.of()))
                .isNull();
    }

    @Test
    void aPeerOutsideTheListThatKeepsForwardingIsNamedOnce() {
        List<String> warnings = new ArrayList<>();
        java.util.logging.Logger log = java.util.logging.Logger.getLogger(Proxies.class.getName());
        log.setFilter(record -> !warnings.add(record.getMessage()));
        try {
            Proxies proxies = new Proxies(TRUSTED, 0, false, XFF);
            proxies.caller(Address.parse("192.0.2.1"), name -> List.of("203.0.113.7"));
            for (int i = 0; i < 50; i++) {
                proxies.caller(Address.parse("192.0.2.2"), name -> List.of("203.0.113.7"));
                proxies.caller(Address.parse("192.0.2.3"), name -> List.of());
            }
        } finally {
            log.setFilter(null);
        }

        assertThat(warnings).singleElement().asString().contains("192.0.2.2", "trusted-proxies");
    }
}
