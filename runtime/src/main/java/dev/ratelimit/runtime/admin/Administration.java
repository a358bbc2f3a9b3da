package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitChange;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.Grants;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyRegistry;
import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.PeriodicTasks;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * A node's part in administration. Every node follows the changes that operators make on any node. Only a node where
 * administration is on counts calls.
 *
 * <p>Threads of its own poll for changes and for the other nodes' counts. Changes on different nodes race, and the later one wins everywhere.
 */
public final class Administration implements SavableChanges, AutoCloseable {

    private static final Logger LOG = Logger.getLogger("dev.ratelimit.admin");
    private static final Duration POLL_EVERY = Duration.ofMillis(250);
    private static final Duration READ_REPORTS_EVERY = Duration.ofSeconds(5);

    final Parts parts;
    final LiveChanges changes;
    final ChangeEditor editor;
    final Lockouts lockouts;
    final ClusterHistory history;

    private final CallCounter counter = new CallCounter();
    private final PeriodicTasks thread = new PeriodicTasks(2, new DefaultThreadFactory("rate-limit-admin", true));
    private final ChangeSync sync;
    private volatile boolean counts;

    /**
     * What administration needs of the limiter.
     *
     * @param enabled false with {@code quarkus.rate-limit.enabled=false}
     * @param keySources the sources that a key given by an operator stands for
     * @param events is told of each change that is made on this node
     */
    public record Parts(
            boolean enabled,
            PolicyRegistry policies,
            Function<Policy, List<KeySource>> keySources,
            CallerResolver callers,
            Buckets buckets,
            Grants grants,
            Consumer<Consumer<SavedBucket>> allBuckets,
            IntSupplier nodes,
            Board board,
            BooleanSupplier storeIsUsable,
            Clock clock,
            Consumer<RateLimitChange> events) {}

    /** Returns once this node follows the changes that are in force. */
    public Administration(Parts parts) {
        this.parts = parts;
        this.changes = new LiveChanges(parts.policies(), parts.keySources(), parts.clock());
        parts.board().subscribe(Board.Topic.REPORT, this::ownReport, (node, report) -> {});
        this.sync = new ChangeSync(parts.board(), changes, parts.clock());
        this.editor = new ChangeEditor(parts, changes, sync);
        this.lockouts = new Lockouts(parts);
        this.history = new ClusterHistory(parts.clock());
        clockMoved();
        thread.every(POLL_EVERY, this::poll);
        thread.every(READ_REPORTS_EVERY, () -> {
            if (counts) {
                report();
            }
        });
    }

    public DecisionListener listener() {
        return counter;
    }

    /** Turns administration on, for good. */
    public void countCalls() {
        counts = true;
        changes.countCallers();
    }

    /** @param who gives the name under which a change is made, at that time */
    public Operator operator(Supplier<String> who) {
        return new Operator(this, who);
    }

    /** Ends the changes that have expired, and moves the counts of the last minute on. */
    public void clockMoved() {
        changes.merge(List.of());
        counter.tick(parts.clock().nanos(), parts.nodes().getAsInt());
    }

    /** @param value as it is stored; empty to undo */
    public void set(String policy, String property, String value, String by) {
        StoredChange.Target target = new StoredChange.Target(policy, property, "");
        editor.undo(change -> change.target().equals(target), by);
        if (!value.isEmpty()) {
            editor.make(List.of(new ChangeEditor.Edit(target, "", value, false)), null, by);
        }
    }

    public void undoAll(String by) {
        editor.undo(change -> true, by);
    }

    @Override
    public byte[] savedChanges() {
        return changes.all().bytes();
    }

    @Override
    public void restoreChanges(byte[] saved, long shiftNanos) {
        changes.merge(AdminCodec.changes(saved).stream()
                .map(change -> change.shiftedBy(shiftNanos))
                .toList());
    }

    @Override
    public void close() {
        thread.close();
    }

    /** Asks the other nodes, which also brings this node's changes up to date. */
    ClusterReport report() {
        sync.poll();
        List<Board.Post> posts = parts.board().read(Board.Topic.REPORT);
        history.note(posts);
        return new ClusterReport(posts, history);
    }

    private byte[] ownReport() {
        counter.tick(parts.clock().nanos(), parts.nodes().getAsInt());
        byte[] report = AdminCodec.encodeReport(counter.report());
        byte[] hour = counts ? AdminCodec.encodeHistory(counter.history()) : new byte[0];
        return ByteBuffer.allocate(report.length + hour.length)
                .put(report)
                .put(hour)
                .array();
    }

    /** Logs and fires an action that leaves no change in force, such as a reset. */
    void announce(StoredChange act) {
        ChangeView view = ChangeView.of(act, parts.clock().nanos());
        LOG.info(view);
        parts.events().accept(view);
    }

    private void poll() {
        sync.poll();
        clockMoved();
        List<StoredChange> outdated = changes.outdated();
        try {
            if (!outdated.isEmpty()) {
                editor.undo(outdated::contains, "a deployment");
            }
        } catch (StoreUnavailableException e) {
            LOG.debug("Outdated changes are dropped when the store is back", e);
        }
    }
}
