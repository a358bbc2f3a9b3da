package dev.ratelimit.runtime.store.hotrod;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.store.AdminChannel;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.infinispan.client.hotrod.MetadataValue;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Administration through a server. One entry has all changes, and nodes merge theirs into it by compare-and-set. They poll
 * a second entry, which has only its digest. Each node also keeps its report in an entry of its own.
 *
 * <p>Nodes may write the digest out of order, and the server may lose both entries. Either way a node finds a digest other
 * than its own at the next poll, and writes both again.
 */
final class ServerAdminChannel implements AdminChannel {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit.store");
    private static final byte[] CHANGES = ascii("changes");
    private static final byte[] DIGEST = ascii("changes-digest");
    private static final Duration NO_END = Duration.ofSeconds(-1);
    private static final Duration REPORT_EVERY = Duration.ofMillis(700);
    private static final Duration REPORT_KEPT = Duration.ofSeconds(15);

    private final RemoteStore store;
    private final NodeList nodes;
    private final Duration timeout;
    private final Replica replica;
    private long reportedNanos = System.nanoTime() - REPORT_EVERY.toNanos();

    ServerAdminChannel(RemoteStore store, NodeList nodes, Duration timeout, Replica replica) {
        this.store = store;
        this.nodes = nodes;
        this.timeout = timeout;
        this.replica = replica;
    }

    @Override
    public void poll() {
        try {
            catchUp();
            if (System.nanoTime() - reportedNanos >= REPORT_EVERY.toNanos()) {
                reportedNanos = System.nanoTime();
                byte[] report = replica.report();
                ask(global -> global.cache()
                        .putAsync(reportOf(nodes.self()), report, REPORT_KEPT.toSeconds(), TimeUnit.SECONDS));
            }
        } catch (StoreUnavailableException e) {
            LOG.debug("Changes wait for the server", e);
        }
    }

    @Override
    public List<NodeReport> members() {
        List<NodeReport> members = new ArrayList<>();
        members.add(new NodeReport(name(nodes.self()), false, replica.report()));
        List<Long> others = nodes.others();
        try {
            catchUp();
            for (long node : others) {
                MetadataValue<byte[]> report = ask(global -> global.read(reportOf(node)));
                members.add(new NodeReport(name(node), report == null, report == null ? null : valueOf(report)));
            }
        } catch (StoreUnavailableException e) {
            others.stream()
                    .skip(members.size() - 1L)
                    .forEach(node -> members.add(new NodeReport(name(node), false, null)));
        }
        return members;
    }

    @Override
    public void publish(byte[] changes) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!tryToStore(changes)) {
            if (System.nanoTime() - deadline > 0) {
                throw new StoreUnavailableException();
            }
        }
        replica.merge(changes);
        byte[] digest =
                ByteBuffer.allocate(Long.BYTES).putLong(replica.digest()).array();
        try {
            ask(global -> global.cache().putAsync(DIGEST, digest));
        } catch (StoreUnavailableException e) {
            LOG.debug("The changes are stored, and the next poll announces them", e);
        }
    }

    private void catchUp() {
        MetadataValue<byte[]> digest = ask(global -> global.read(DIGEST));
        if (replica.digest()
                != (digest == null ? 0 : ByteBuffer.wrap(digest.getValue()).getLong())) {
            publish(NO_CHANGES);
        }
    }

    private boolean tryToStore(byte[] changes) {
        MetadataValue<byte[]> read = ask(global -> global.read(CHANGES));
        byte[] stored = read == null ? NO_CHANGES : valueOf(read);
        replica.merge(stored);
        byte[] next = replica.changesWith(changes);
        return Arrays.equals(stored, next)
                || Boolean.TRUE.equals(ask(global -> global.replace(CHANGES, read, next, NO_END)));
    }

    private <T> @Nullable T ask(Function<VersionedCache, CompletableFuture<T>> operation) {
        try {
            return store.withCaches(caches -> operation.apply(caches.global()))
                    .orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
                    .join();
        } catch (CompletionException e) {
            LOG.debug("The server has not answered", e);
            throw new StoreUnavailableException();
        }
    }

    /** The client reads an empty value as null. */
    private static byte[] valueOf(MetadataValue<byte[]> entry) {
        return Objects.requireNonNullElse(entry.getValue(), new byte[0]);
    }

    private static byte[] reportOf(long node) {
        return ascii("report-" + name(node));
    }

    private static String name(long node) {
        return HexFormat.of().toHexDigits(node);
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
