package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.config.RateLimitConfig;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.engine.Storage;
import dev.ratelimit.runtime.engine.Stores;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.time.SteadyClock;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.handler.codec.dns.DatagramDnsQuery;
import io.netty.handler.codec.dns.DatagramDnsQueryDecoder;
import io.netty.handler.codec.dns.DatagramDnsResponse;
import io.netty.handler.codec.dns.DatagramDnsResponseEncoder;
import io.netty.handler.codec.dns.DefaultDnsRawRecord;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.handler.codec.dns.DnsResponseCode;
import io.netty.handler.codec.dns.DnsSection;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.net.InetAddress;
import java.security.Security;
import java.util.List;

/** Nodes that come and go as pods do, behind the name of a headless service. Only {@link DnsTest} may start it. */
public final class DnsScene extends SimpleChannelInboundHandler<DatagramDnsQuery> {
    private static final String NAME = "orders-nodes.shop.svc.test.";
    private static final BucketRef BUCKET =
            new BucketRef(BucketKey.perKey(1, 2), Calls.FIFTY_A_DAY, OnStoreFailure.REJECT);

    private volatile List<Integer> pods = List.of();

    public static void main(String[] arguments) {
        // The defaults of 30 and 10 seconds would only make the scene slower.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        try {
            new DnsScene().play();
        } catch (RuntimeException | AssertionError e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    private void play() {
        new Bootstrap()
                .group(new NioEventLoopGroup(1))
                .channel(NioDatagramChannel.class)
                .handler(new DatagramDnsQueryDecoder())
                .bind(InetAddress.getLoopbackAddress(), 53)
                .syncUninterruptibly()
                .channel()
                .pipeline()
                .addLast(new DatagramDnsResponseEncoder(), this);

        Storage first = pod(2);
        Storage second = pod(3);
        System.out.println("> before the name exists: "
                + List.of(first.status().nodes(), second.status().nodes()));

        pods = List.of(2, 3);
        TestCluster.await(
                "the merge",
                () -> first.status().nodes() == 2 && second.status().nodes() == 2);
        System.out.println("> once it does: "
                + List.of(first.status().nodes(), second.status().nodes()));

        pods = List.of(3, 4);
        first.close();
        second.buckets().apply(BUCKET, new Op.Debit(20), InProgress.NONE).join();
        Storage third = pod(4);
        System.out.println("> with a node replaced: "
                + List.of(second.status().nodes(), third.status().nodes()));
        System.out.println("> tokens used: "
                + third.buckets()
                        .apply(BUCKET, new Op.Read(), InProgress.NONE)
                        .join()
                        .levels()
                        .get(0)
                        .roundedUp());
    }

    private static Storage pod(int host) {
        Settings settings = Settings.read(new SmallRyeConfigBuilder()
                .withDefaultValue("quarkus.rate-limit.cluster.dns", "orders-nodes")
                .withDefaultValue("quarkus.rate-limit.cluster.bind-address", "127.0.0." + host)
                .withDefaultValue("quarkus.rate-limit.store.timeout", "20s")
                .withMapping(RateLimitConfig.class)
                .build());
        return Stores.clustered(settings, null, new SteadyClock());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, DatagramDnsQuery query) {
        DnsRecord question = query.recordAt(DnsSection.QUESTION);
        DatagramDnsResponse response =
                new DatagramDnsResponse(/* sender= */ query.recipient(), /* recipient= */ query.sender(), query.id());
        response.setRecursionAvailable(true).addRecord(DnsSection.QUESTION, question);
        if (!question.name().equals(NAME) || pods.isEmpty()) {
            response.setCode(DnsResponseCode.NXDOMAIN);
        } else if (question.type().equals(DnsRecordType.A)) {
            for (int host : pods) {
                response.addRecord(
                        DnsSection.ANSWER,
                        new DefaultDnsRawRecord(
                                NAME, DnsRecordType.A, 1, Unpooled.wrappedBuffer(new byte[] {127, 0, 0, (byte) host})));
            }
        }
        context.writeAndFlush(response);
    }
}
