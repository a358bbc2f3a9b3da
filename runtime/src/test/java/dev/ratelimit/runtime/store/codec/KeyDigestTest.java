package dev.ratelimit.runtime.store.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** The expected digests were computed from docs/internals/formats.md by another program. They must never change. */
class KeyDigestTest {

    private static String hex(BucketKey key) {
        return HexFormat.of().formatHex(key.toBytes());
    }

    @Test
    void goldenKeys() {
        Address address = Address.parse("203.0.113.7");
        assertThat(hex(KeyDigest.global("api"))).isEqualTo("079c8b10bc184bff18fad7007f0522ad");
        assertThat(hex(KeyDigest.start("api").text('u', "ann").perKey())).isEqualTo("ec7ba0ee8853b0cdcd947ac8dae5110c");
        assertThat(hex(KeyDigest.start("api")
                        .text('s', "x-key")
                        .text('h', "é".repeat(100))
                        .address(address.high(), address.low())
                        .perKey()))
                .isEqualTo("585b723fd770cd3bf760726e6342e1f6");
    }
}
