package dev.ratelimit.runtime.store.remote;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.Board;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The board on a server. A topic is one entry for all nodes, which a post changes by compare-and-set. Only reports have an entry
 * for each node. A reader cannot ask another node through a server, so each node stores its report at every beat.
 *
 * <p>Any thread may use it. Everything blocks, and listeners run on the thread that posts or reads.
 */
final class RemoteBoard implements Board {

    private static final Logger LOG = Logger.getLogger("dev.ratelimit.store");
    private static final Duration REPORT_KEPT = Duration.ofSeconds(15);

    private final Map<Topic, Supplier<byte[]>> values = new ConcurrentHashMap<>();
    private final Map<Topic, BiConsumer<Object, byte[]>> listeners = new ConcurrentHashMap<>();
    private final Connection connection;
    private final NodeList nodes;
    private final Duration timeout;

    RemoteBoard(Connection connection, NodeList nodes, Duration timeout) {
        this.connection = connection;
        this.nodes = nodes;
        this.timeout = timeout;
    }

    @Override
    public void subscribe(Topic topic, Supplier<byte[]> own, BiConsumer<Object, byte[]> listener) {
        values.put(topic, own);
        listeners.put(topic, listener);
        if (topic == Topic.REPORT) {
            storeReport();
        }
    }

    void storeReport() {
        Supplier<byte[]> report = values.get(Topic.REPORT);
        if (report != null) {
            update(reportOf(nodes.self()), REPORT_KEPT, stored -> report.get());
        }
    }

    @Override
    public boolean post(Topic topic, Supplier<byte[]> value) {
        boolean lasts = topic == Topic.CHANGES || topic == Topic.DIGEST;
        return update(entryOf(topic), lasts ? RemoteServer.NO_END : Duration.ofHours(1), stored -> {
            heard(topic, connection.server, stored == null ? new byte[0] : stored);
            byte[] next = value.get();
            return next.length == 0 || (lasts && Arrays.equals(stored, next)) ? null : next;
        });
    }

    @Override
    public List<Post> read(Topic topic) {
        List<Post> posts = new ArrayList<>();
        if (topic == Topic.REPORT) {
            posts.add(new Post(nodes.self(), requireNonNull(values.get(topic)).get()));
        }
        boolean answers = true;
        for (Object node : topic == Topic.REPORT ? nodes.others() : List.of(connection.server)) {
            RemoteServer.Entry read = null;
            try {
                read = answers
                        ? connection.read(topic == Topic.REPORT ? reportOf(node) : entryOf(topic), timeout)
                        : null;
            } catch (CompletionException e) {
                LOG.debugf(e, "The server has not answered for %s", topic);
                answers = false;
            }
            if (read != null) {
                heard(topic, node, read.value());
            }
            posts.add(new Post(node, read == null ? null : read.value()));
        }
        return posts;
    }

    private boolean update(String entry, Duration lifespan, Function<byte @Nullable [], byte @Nullable []> change) {
        try {
            connection.update(entry, lifespan, timeout, change);
            return true;
        } catch (CompletionException e) {
            LOG.debugf(e, "The server has not taken %s", entry);
            return false;
        }
    }

    private void heard(Topic topic, Object node, byte[] value) {
        requireNonNull(listeners.get(topic)).accept(node, value);
    }

    private static String entryOf(Topic topic) {
        return topic == Topic.DIGEST ? "changes-digest" : topic.name().toLowerCase(Locale.ROOT);
    }

    private static String reportOf(Object node) {
        return "report-" + node;
    }
}
