package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.RateLimitChange;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyRegistry;
import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.PeriodicTasks;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A node's part in administration. Every node follows the changes that operators make on any node. Only a node where
 * administration is on counts calls.
 *
 * <p>One thread polls. Changes that are made on this node take turns, so that each is later than the one before and the
 * maximum of callers' own limits holds. Changes on different nodes race, and the later one wins everywhere.
 */
public final class Administration implements SavableChanges, AutoCloseable {
    static final int MAX_OWN_LIMITS = 1000;

    private static final Logger LOG = Logger.getLogger("dev.ratelimit.admin");
    private static final Duration POLL_EVERY = Duration.ofMillis(250);

    final Parts parts;
    final LiveChanges changes;

    private final CallCounter counter = new CallCounter();
    private final PeriodicTasks thread = new PeriodicTasks(1, new DefaultThreadFactory("rate-limit-admin", true));
    private final ChangeSync sync;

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
            Board board,
            BooleanSupplier storeIsUsable,
            Clock clock,
            Consumer<RateLimitChange> events) {}

    /** @param value empty to undo */
    record Edit(StoredChange.Target target, String caller, String value) {}

    /** Returns once this node follows the changes that are in force. */
    public Administration(Parts parts) {
        this.parts = parts;
        this.changes = new LiveChanges(parts.policies(), parts.keySources(), parts.clock());
        parts.board()
                .subscribe(Board.Topic.REPORT, () -> AdminCodec.encodeReport(counter.report()), (node, report) -> {});
        this.sync = new ChangeSync(parts.board(), changes, parts.clock());
        clockMoved();
        thread.every(POLL_EVERY, this::poll);
    }

    public DecisionListener listener() {
        return counter;
    }

    /** Turns administration on, for good. */
    public void countCalls() {
        changes.countCallers();
    }

    /** @param who gives the name under which a change is made, at that time */
    public Operator operator(Supplier<String> who) {
        return new Operator(this, who);
    }

    /** Ends the changes that have expired, and moves the counts of the last minute on. */
    public void clockMoved() {
        changes.merge(List.of());
        counter.tick(parts.clock().nanos());
    }

    /** @param value as it is stored; empty to undo */
    public void set(String policy, String property, String value, String by) {
        apply(List.of(new Edit(new StoredChange.Target(policy, property, ""), "", value)), null, by);
    }

    public void undoAll(String by) {
        apply(undoing(changes.applied()), null, by);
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
        return new ClusterReport(parts.board().read(Board.Topic.REPORT));
    }

    /** An edit that undoes what is not changed is left out. */
    synchronized void apply(List<Edit> edits, @Nullable Duration duration, String by) {
        long now = parts.clock().nanos();
        ChangeSet known = changes.all();
        long at = edits.stream()
                .flatMap(edit -> known.latest(edit.target()).stream())
                .mapToLong(latest -> latest.atNanos() + 1)
                .reduce(now, Math::max);
        long until = duration == null ? StoredChange.NO_END : now + duration.toNanos();
        List<StoredChange> made = new ArrayList<>();
        for (Edit edit : edits) {
            Optional<StoredChange> current = known.latest(edit.target()).filter(latest -> latest.isInForce(now));
            boolean undoes = edit.value().isEmpty();
            if (current.isEmpty() && undoes) {
                continue;
            }
            if (current.isEmpty() && edit.target().isCaller()) {
                checkRoom(known, now);
            }
            String configured = changes.configured(edit.target());
            String before = current.map(StoredChange::value)
                    .orElse(edit.target().isCaller() ? StoredChange.NO_VALUE : configured);
            made.add(new StoredChange(
                    edit.target(), edit.caller(), edit.value(), before, configured, by, at, undoes ? now : until));
        }
        if (!parts.storeIsUsable().getAsBoolean()) {
            throw new StoreUnavailableException();
        }
        sync.publish(made);
        made.forEach(change -> parts.events().accept(ChangeView.of(change, now)));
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
                apply(undoing(outdated), null, "a deployment");
            }
        } catch (StoreUnavailableException e) {
            LOG.debug("Outdated changes are dropped when the store is back", e);
        }
    }

    private static List<Edit> undoing(List<StoredChange> changes) {
        return changes.stream()
                .map(change -> new Edit(change.target(), change.caller(), ""))
                .toList();
    }

    private static void checkRoom(ChangeSet known, long nowNanos) {
        if (known.inForce(nowNanos).stream()
                        .filter(change -> change.target().isCaller())
                        .count()
                >= MAX_OWN_LIMITS) {
            throw new RateLimitAdminException(
                    409,
                    "limit",
                    MAX_OWN_LIMITS + " callers have limits of their own, which is the most. Remove one, or use plans.");
        }
    }
}
