package dev.ratelimit.runtime.store.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.CalendarQuota;
import dev.ratelimit.runtime.bucket.Concurrency;
import dev.ratelimit.runtime.bucket.EpochCounts;
import dev.ratelimit.runtime.bucket.Extras;
import dev.ratelimit.runtime.bucket.History;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.QuotaCount;
import dev.ratelimit.runtime.bucket.QuotaCounts;
import dev.ratelimit.runtime.bucket.QuotaMarks;
import dev.ratelimit.runtime.bucket.RateLimit;
import dev.ratelimit.runtime.bucket.WallTime;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CodecTest {

    private static final HexFormat HEX = HexFormat.of();

    private static final BucketState STATE =
            new BucketState(300, 1_300, List.of(new Level(3, 7, 1_000)), new History(200, 2, List.of(5L, 9L), 0));
    private static final String STATE_FIELDS = "ac02" + "e807" + "01" + "0307e807" + "c801" + "02" + "00" + "020509";

    private static final Write WRITE = new Write(
            Limits.of(new RateLimit(10, 1_000, 50, 0, Limit.FOREVER), new RateLimit(5, 2_000, 1, 4, 99)),
            300,
            77,
            true,
            List.of(
                    new Op.Take(2, Limit.FOREVER, 20),
                    new Op.Read(),
                    new Op.GiveBack(STATE, 3, 4, 1),
                    new Op.Debit(6),
                    new Op.Lease(8, 128),
                    new Op.Pause(500),
                    new Op.Reset()));
    private static final String WRITE_BYTES = "01" + "ac02" + "4d" + "01"
            + "02" + "0ae807320000" + "05d00f010464"
            + "07" + "01020014" + "02" + "03" + STATE_FIELDS + "030401" + "0406" + "05088001" + "07f403" + "08";

    private static final Write WITH_SHARES = new Write(
            Limits.of(new RateLimit(10, 1_000, 50, 0, Limit.FOREVER)),
            300,
            77,
            true,
            List.of(
                    new Op.Recall(500, List.of(new Op.Use(100, 2), new Op.Use(200, 3))),
                    new Op.GiveBackUse(100, 2, 1)));

    private static final Write AFTER_OUTAGE =
            new Write(WITH_SHARES.limits(), 300, 77, true, List.of(new Op.Add(STATE, 0)));

    private static final OpenCalls.Report REPORT = new OpenCalls.Report(9, 300, new InProgress(1, 2));

    private static final BucketState WITH_QUOTA = new BucketState(
            300,
            300,
            List.of(),
            new History(200, 0, List.of(), 0),
            new QuotaCounts(List.of(new QuotaCount(CalendarQuota.Unit.MONTH, 1_000, 4))),
            OpenCalls.NONE);

    private static final String WITH_QUOTA_RATES = "ac02" + "bce5aee6dae2e204" + "00" + "c801" + "00" + "00" + "00";
    private static final String WITH_QUOTA_REST = "00" + "00" + "00" + "01" + "1ee80704";

    private static final Write WITH_NEW_KINDS = new Write(
            Limits.of(
                    new RateLimit(10, 1_000, 50, 0, Limit.FOREVER),
                    new CalendarQuota(5, CalendarQuota.Unit.MONTH, new WallTime(ZoneId.of("UTC"), 6)),
                    new Concurrency(2)),
            300,
            77,
            true,
            List.of(
                    new Op.Take(2, Limit.FOREVER, 0, InProgress.ONE_SLOT),
                    new Op.GiveBack(WITH_QUOTA, 3, 4, 1),
                    new Op.Lock(500, true)),
            REPORT);

    private static final Write BILLED = new Write(
            Limits.of(new CalendarQuota(5, 2, CalendarQuota.Unit.YEAR, new WallTime(ZoneId.of("UTC"), 6), 100)),
            300,
            77,
            true,
            List.of(
                    new Op.Debit(6, 200),
                    new Op.QuotaRefund(3, 200),
                    new Op.Grant(new QuotaMarks.Mark(7, 10, 9)),
                    new Op.Announce(List.of(80, 100), 9),
                    new Op.Unlock()),
            REPORT,
            2,
            8);

    @Test
    void goldenWriteOfABilledQuota() {
        String bytes = "02" + "ac02" + "4d" + "01" + "01" + "0405ed020355544306" + "02" + "0164" + "05" + "0406"
                + "0c03c801" + "0d070a09" + "0e02506409" + "0f" + "00" + "09ac020102" + "0308" + "c801";

        assertThat(HEX.formatHex(Codec.encode(BILLED))).isEqualTo(bytes);
        assertThat(Codec.decodeWrite(HEX.parseHex(bytes))).isEqualTo(BILLED);
    }

    @Test
    void goldenWriteWithNewKinds() {
        String bytes = "02" + "ac02" + "4d" + "01" + "03" + "010ae807320000" + "02051e0355544306" + "0302" + "03"
                + "01020000" + "03" + WITH_QUOTA_RATES + WITH_QUOTA_REST + "030401" + "0bf40301" + "00" + "09ac020102"
                + "0100";

        assertThat(HEX.formatHex(Codec.encode(WITH_NEW_KINDS))).isEqualTo(bytes);
        assertThat(Codec.decodeWrite(HEX.parseHex(bytes))).isEqualTo(WITH_NEW_KINDS);
    }

    @Test
    void goldenStateWithAQuota() {
        String bytes = "02" + WITH_QUOTA_RATES + "00" + WITH_QUOTA_REST;

        assertThat(HEX.formatHex(Codec.encode(WITH_QUOTA))).isEqualTo(bytes);
        assertThat(Codec.decodeState(HEX.parseHex(bytes))).isEqualTo(WITH_QUOTA);
        assertThat(Codec.decodeState(HEX.parseHex(bytes.replace("bce5aee6dae2e204", "bce5a596bb11"))))
                .as("of a release that kept a count only for its period")
                .isEqualTo(WITH_QUOTA);
    }

    @Test
    void goldenStateWithExtras() {
        QuotaCount count = new QuotaCount(
                CalendarQuota.Unit.MONTH,
                1_000,
                4,
                new EpochCounts(List.of(new EpochCounts.Entry(10, 12, 5, 1))),
                new CalendarQuota.Period(100, 130, 100),
                new QuotaMarks(List.of(new QuotaMarks.Mark(7, 10, 9)), List.of()));
        Extras extras = new Extras(
                new Extras.LastReset(3, 250, 900),
                new Extras.LastUnlock(260, 800),
                List.of(new Extras.DroppedLevel(new Level(1, 2, 3), 4, 5)),
                List.of(new Extras.LastTake(9, 77, 2)),
                2,
                true,
                6,
                "a");
        BucketState state = WITH_QUOTA.with(new QuotaCounts(List.of(count)), extras);
        String ofTheBucket = "03" + "03fa018407" + "018402a006" + "010102030405" + "01094d02" + "01" + "06" + "0161";
        String ofTheCount = "010a020501" + "641e" + "0164" + "01070a09" + "00";

        assertThat(HEX.formatHex(Codec.encode(state)))
                .startsWith("02ac02")
                .endsWith(WITH_QUOTA_REST + "00" + ofTheBucket + ofTheCount);
        assertThat(Codec.decodeState(Codec.encode(state))).isEqualTo(state);
    }

    @Test
    void undecidedTokensStayInTheFirstVersion() {
        Op.Take take = new Op.Take(2, Limit.FOREVER, 0, new InProgress(0, 2));
        Write write = new Write(WITH_SHARES.limits(), 300, 77, true, List.of(take), REPORT);
        BucketState state = new BucketState(
                300,
                1_300,
                STATE.levels(),
                STATE.history(),
                QuotaCounts.NONE,
                new OpenCalls(List.of(REPORT), new OpenCalls.Undecided(200, 4, 1)));

        assertThat(HEX.formatHex(Codec.encode(write)))
                .isEqualTo("01" + "ac02" + "4d" + "01" + "01" + "0ae807320000" + "01" + "01020000" + "00" + "09ac020102"
                        + "0002");
        assertThat(Codec.decodeWrite(Codec.encode(write))).isEqualTo(write);
        assertThat(HEX.formatHex(Codec.encode(state)))
                .startsWith("01ac02")
                .endsWith("00" + "e807" + "01" + "09ac020102" + "01c8010401" + "00");
        assertThat(Codec.decodeState(Codec.encode(state))).isEqualTo(state);
    }

    @Test
    void goldenWriteWithShares() {
        String bytes = "01" + "ac02" + "4d" + "01" + "01" + "0ae807320000" + "02" + "09f403" + "02" + "6402" + "c80103"
                + "0a640201";
        assertThat(HEX.formatHex(Codec.encode(WITH_SHARES))).isEqualTo(bytes);
        assertThat(Codec.decodeWrite(HEX.parseHex(bytes))).isEqualTo(WITH_SHARES);
    }

    @Test
    void goldenWriteAfterAnOutage() {
        String bytes = "01" + "ac02" + "4d" + "01" + "01" + "0ae807320000" + "01" + "06" + STATE_FIELDS + "01";

        assertThat(HEX.formatHex(Codec.encode(AFTER_OUTAGE))).isEqualTo(bytes);
        assertThat(Codec.decodeWrite(HEX.parseHex(bytes))).isEqualTo(AFTER_OUTAGE);
    }

    @Test
    void goldenShareMessages() {
        ShareMessage.Claim claim = new ShareMessage.Claim(6, 500, 4, 9);
        List<ShareMessage.Hold> holds = List.of(new ShareMessage.Hold(new BucketKey(1, 2), 300));
        Map.<String, ShareMessage>of(
                        "01" + "640708" + "32" + "06f4030409" + "0102f403",
                                new ShareMessage.Hello(100, 7, 8, 50, claim.on(Map.of(2, 500L))),
                        "02" + "6401" + "06f4030409" + "09" + "010102ac02" + "00" + "01" + "07" + "06f4030409" + "00",
                                new ShareMessage.HelloReply(
                                        100,
                                        true,
                                        claim,
                                        new ShareMessage.Recalls(9, holds),
                                        List.of(new ShareMessage.HeardClaim(7, claim))),
                        "03" + "05" + "010102ac02", new ShareMessage.RecallRequest(5, holds),
                        "04" + "05" + "02" + "016402" + "00",
                                new ShareMessage.RecallReply(5, List.of(List.of(new Op.Use(100, 2)), List.of())))
                .forEach((bytes, message) -> {
                    assertThat(HEX.formatHex(ShareCodec.encode(message))).isEqualTo(bytes);
                    assertThat(ShareCodec.decode(HEX.parseHex(bytes + "ff01"))).isEqualTo(message);
                });
        assertThat(ShareCodec.decode(HEX.parseHex("7f"))).isNull();
        assertThat(ShareCodec.decode(HEX.parseHex("02" + "6401" + "06f4030409" + "09" + "010102ac02")))
                .as("a reply of an earlier release")
                .isEqualTo(
                        new ShareMessage.HelloReply(100, true, claim, new ShareMessage.Recalls(9, holds), List.of()));
    }

    @Test
    void goldenKey() {
        BucketKey key = new BucketKey(0x0102030405060708L, 0xf1f2f3f4f5f6f7f9L);

        assertThat(HEX.formatHex(key.toBytes())).isEqualTo("0102030405060708f1f2f3f4f5f6f7f9");
        assertThat(BucketKey.of(key.toBytes())).isEqualTo(key);
        assertThat(key.hashCode()).as("decides the owners").isEqualTo(0x01020304);
    }

    @Test
    void goldenState() {
        assertThat(HEX.formatHex(Codec.encode(STATE))).isEqualTo("01" + STATE_FIELDS);
        assertThat(Codec.decodeState(HEX.parseHex("01" + STATE_FIELDS))).isEqualTo(STATE);
    }

    @Test
    void goldenWrite() {
        assertThat(HEX.formatHex(Codec.encode(WRITE))).isEqualTo(WRITE_BYTES);
        assertThat(Codec.decodeWrite(HEX.parseHex(WRITE_BYTES))).isEqualTo(WRITE);
    }

    @Test
    void goldenBatch() {
        Map<BucketKey, Write> writes = Map.of(new BucketKey(1, 2), WRITE);
        String bytes =
                "0000000000000001" + "0000000000000002" + HEX.toHexDigits(WRITE_BYTES.length() / 2) + WRITE_BYTES;
        assertThat(HEX.formatHex(Codec.encode(writes))).isEqualTo(bytes);
        assertThat(Codec.decodeWrites(HEX.parseHex(bytes))).isEqualTo(writes);
    }

    @Test
    void goldenNodeList() {
        assertThat(HEX.formatHex(Codec.encodeNodeList(Map.of(-1L, new NodeRecord(300, 5)))))
                .isEqualTo("0101ffffffffffffffffff01ac0205");
        assertThat(Codec.decodeNodeList(HEX.parseHex("0102" + "010703" + "020904")))
                .isEqualTo(Map.of(1L, new NodeRecord(7, 3), 2L, new NodeRecord(9, 4)));
    }

    @Test
    void theGoldenWriteHasEveryKindOfStep() {
        assertThat(Stream.of(WRITE, WITH_SHARES, AFTER_OUTAGE, WITH_NEW_KINDS, BILLED)
                        .flatMap(write -> write.ops().stream())
                        .<Class<?>>map(Op::getClass)
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(Stream.of(Op.class, Op.Settlement.class)
                        .flatMap(type -> Stream.of(type.getPermittedSubclasses()))
                        .filter(Class::isRecord)
                        .toList());
    }

    @Test
    void goldenStateOfADrainedBucket() {
        byte[] drained = HEX.parseHex("01" + STATE_FIELDS + "01");

        assertThat(Codec.encode(STATE, true)).isEqualTo(drained);
        assertThat(Codec.decodeState(drained)).isEqualTo(STATE);
        assertThat(Codec.decodeDrained(drained)).isTrue();
        assertThat(Codec.decodeDrained(HEX.parseHex("01" + STATE_FIELDS))).isFalse();
        assertThat(Codec.decodeDrained(HEX.parseHex("01" + STATE_FIELDS + "00" + "ff01")))
                .isFalse();
    }

    @Test
    void ignoresWhatALaterReleaseAppends() {
        assertThat(Codec.decodeState(HEX.parseHex("01" + STATE_FIELDS + "ff01")))
                .isEqualTo(STATE);
        assertThat(Codec.decodeWrite(HEX.parseHex(WRITE_BYTES + "ff01"))).isEqualTo(WRITE);
    }

    @Test
    void refusesAnUnknownVersionOrStep() {
        String lastStepUnknown = WRITE_BYTES.substring(0, WRITE_BYTES.length() - 2) + "7f";

        assertThatThrownBy(() -> Codec.decodeState(HEX.parseHex("03" + STATE_FIELDS)))
                .hasMessageContaining("format 3");
        assertThatThrownBy(() -> Codec.decodeWrite(HEX.parseHex("03" + WRITE_BYTES.substring(2))))
                .hasMessageContaining("format 3");
        assertThatThrownBy(() -> Codec.decodeWrite(HEX.parseHex(lastStepUnknown)))
                .hasMessageContaining("step 127");
    }

    @Test
    void refusesBytesThatAreCutShort() {
        byte[] whole = HEX.parseHex(WRITE_BYTES);
        for (int length = 0; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> Codec.decodeWrite(cut)).isInstanceOf(IllegalArgumentException.class);
        }
    }

    @Test
    void anyStateAndWriteSurvive() {
        Random random = new Random(5);
        for (int i = 0; i < 2_000; i++) {
            BucketState state = state(random);
            Write write = new Write(
                    Limits.of(some(random, 1, Limits.MAX, () -> limit(random))),
                    number(random),
                    random.nextLong(),
                    random.nextBoolean(),
                    some(random, 0, 20, () -> op(random)));

            assertThat(Codec.decodeState(Codec.encode(state))).isEqualTo(state);
            assertThat(Codec.decodeWrite(Codec.encode(write))).isEqualTo(write);
        }
    }

    private static Op op(Random random) {
        return switch (random.nextInt(8)) {
            case 0 -> new Op.Take(number(random), longestWait(random), random.nextInt(101));
            case 1 -> new Op.Read();
            case 2 -> new Op.GiveBack(state(random), number(random), number(random), number(random));
            case 3 -> new Op.Debit(number(random));
            case 4 -> new Op.Lease(number(random), number(random));
            case 5 -> new Op.Add(state(random), 0);
            case 6 -> new Op.Pause(number(random));
            default -> new Op.Reset();
        };
    }

    private static Limit limit(Random random) {
        return new RateLimit(
                number(random) | 1, number(random) | 1, number(random) | 1, number(random), longestWait(random));
    }

    private static BucketState state(Random random) {
        return new BucketState(
                number(random),
                number(random),
                some(random, 1, Limits.MAX, () -> new Level(number(random), number(random), number(random))),
                new History(number(random), number(random), some(random, 0, 8, random::nextLong), number(random)));
    }

    private static long longestWait(Random random) {
        return random.nextBoolean() ? Limit.FOREVER : number(random);
    }

    /** Every length of number is as likely. */
    private static long number(Random random) {
        return random.nextLong() >>> random.nextInt(1, 64);
    }

    private static <T> List<T> some(Random random, int least, int most, Supplier<T> element) {
        return Stream.generate(element).limit(random.nextInt(least, most + 1)).toList();
    }
}
