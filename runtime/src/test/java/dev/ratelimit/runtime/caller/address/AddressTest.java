package dev.ratelimit.runtime.caller.address;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            203.0.113.7                 | 203.0.113.7
            ' 203.0.113.7 '             | 203.0.113.7
            203.0.113.7:50001           | 203.0.113.7
            "203.0.113.7:_hidden"       | 203.0.113.7
            ::ffff:203.0.113.7          | 203.0.113.7
            [::FFFF:cb00:7107]:80       | 203.0.113.7
            255.255.255.255             | 255.255.255.255
            2001:DB8:0:0:0:0:0:1        | 2001:db8::1
            2001:db8:0:0:0:0:0:1:443    | 2001:db8::1
            [2001:db8::1]               | 2001:db8::1
            "[2001:db8::1]:4711"        | 2001:db8::1
            fe80::1%eth0                | fe80::1
            [fe80::1%25eth0]:80         | fe80::1
            ::1                         | ::1
            """)
    void readsLiterals(String text, String address) {
        assertThat(Address.parse(text)).hasToString(address).isEqualTo(Address.parse(address));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "\"",
                "unknown",
                "_hidden",
                "localhost",
                "localhost:80",
                "1.2.3",
                "1.2.3.256",
                "1.2.3.4.5",
                "1.2.3.4:",
                "1.2.3.4:80:80",
                "16909060",
                "[::1",
                "1::2::3",
                ":80",
                "[]",
                "\"1.2.3.4",
                "1.2.3.4 5.6.7.8"
            })
    void anythingElseIsNoAddress(String text) {
        assertThat(Address.parse(text)).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "1, 8000::",
        "48, ffff:ffff:ffff::",
        "64, ffff:ffff:ffff:ffff::",
        "65, ffff:ffff:ffff:ffff:8000::",
        "128, ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"
    })
    void groupsOnlyIpv6(int prefix, String network) {
        assertThat(new Address(-1, -1).grouped(prefix)).isEqualTo(Address.parse(network));
        assertThat(Address.parse("203.0.113.7").grouped(prefix)).hasToString("203.0.113.7");
    }

    @ParameterizedTest
    @CsvSource({
        "10.0.0.0/8, 10.255.255.255, true",
        "10.0.0.0/8, 11.0.0.0, false",
        "10.1.2.3 / 8, 10.0.0.0, true",
        "10.0.0.0/8, ::ffff:10.0.0.1, true",
        "::ffff:10.0.0.0/104, 10.0.0.1, true",
        "10.0.0.1, 10.0.0.1, true",
        "10.0.0.1, 10.0.0.0, false",
        "0.0.0.0/0, 203.0.113.7, true",
        "0.0.0.0/0, ::1, false",
        "::/0, 203.0.113.7, false",
        "::/0, 2001:db8::1, true",
        "2001:db8::/32, 2001:db8:ffff::1, true",
        "2001:db8::/32, 2001:db9::, false"
    })
    void rangesHoldTheirAddresses(String range, String address, boolean contained) {
        assertThat(AddressRange.parse(range).contains(Address.parse(address))).isEqualTo(contained);
    }

    @ParameterizedTest
    @CsvSource({
        "localhost, no host name",
        "10.0.*.*, wildcard",
        "10.0.0.1:80, port",
        "10.0.0.0/33, 0 to 32",
        "10.0.0.0/, 0 to 32",
        "10.0.0.0/255.0.0.0, prefix length",
        "::/129, 0 to 128"
    })
    void aBadRangeNamesTheCure(String range, String cure) {
        assertThatThrownBy(() -> AddressRange.parse(range))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cure);
    }

    @ParameterizedTest
    @CsvSource({
        "2001:db8:5::192.0.2.1, 2001:db8:5::1",
        "2001:db8:5:0:0:0:192.0.2.1, 2001:db8:5::",
        "[2001:db8:5::192.0.2.1]:443, 2001:db8:5::",
        "64:ff9b::c633:6401, 198.51.100.1",
        "64:ff9b::198.51.100.1, 198.51.100.1",
        "64:ff9b:1::c633:6401, 198.51.100.1",
        "::ffff:0:198.51.100.1, 198.51.100.1",
        "::198.51.100.1, 198.51.100.1"
    })
    void spellingsAndTranslationsOfOneCallerAreOneCaller(String one, String other) {
        assertThat(Address.parse(one).grouped(64))
                .isEqualTo(Address.parse(other).grouped(64));
    }

    @ParameterizedTest
    @CsvSource({
        "2001:db8:5::192.0.2.1, 2001:db8:6::192.0.2.1",
        "64:ff9b::c633:6401, 64:ff9b::c633:6402",
        "::1, 0.0.0.1",
        "2001:db8::c633:6401, 198.51.100.1"
    })
    void otherCallersStayApart(String one, String other) {
        assertThat(Address.parse(one).grouped(64))
                .isNotEqualTo(Address.parse(other).grouped(64));
    }
}
