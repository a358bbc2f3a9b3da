package dev.ratelimit.runtime.admin;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.Board.Topic;
import dev.ratelimit.runtime.time.Clock;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps this node's changes equal to the other nodes', through the {@link Board}. A node posts all its changes when it has made one. It posts
 * their digest a few times a second, and all of them again when it has heard another digest. That repairs a lost message, a split, and a
 * server that has lost its entries.
 *
 * <p>Any thread may call it. Merging gives the same set in any order, so it needs no lock.
 */
final class ChangeSync {

    private static final long LONGEST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Board board;
    private final LiveChanges changes;
    private final Clock clock;
    private volatile boolean heardOtherDigest;

    /** Returns once this node has the changes that are in force, or after about a second. */
    ChangeSync(Board board, LiveChanges changes, Clock clock) {
        this.board = board;
        this.changes = changes;
        this.clock = clock;
        board.subscribe(
                Topic.CHANGES, () -> changes.all().bytes(), (node, heard) -> changes.merge(AdminCodec.changes(heard)));
        board.subscribe(Topic.DIGEST, this::digest, (node, heard) -> {
            if (!Arrays.equals(heard, digest())) {
                heardOtherDigest = true;
            }
        });
        board.read(Topic.CHANGES);
    }

    /** A node that may be behind posts no digest, or it would hide on a server that there is something new. */
    void poll() {
        board.post(Topic.DIGEST, () -> heardOtherDigest ? new byte[0] : digest());
        if (heardOtherDigest && board.post(Topic.CHANGES, () -> changes.all().bytes())) {
            board.post(Topic.DIGEST, this::digest);
            heardOtherDigest = false;
        }
    }

    /**
     * Returns when every node that answers has the changes, so that they outlive this one, or after about a second.
     *
     * @throws StoreUnavailableException and leaves this node's changes as they were
     */
    void publish(List<StoredChange> made) {
        if (!board.post(
                Topic.CHANGES, () -> changes.all().with(made, clock.nanos()).bytes())) {
            throw new StoreUnavailableException();
        }
        changes.merge(made);
        board.post(Topic.DIGEST, this::digest);
        long deadline = System.nanoTime() + LONGEST_WAIT_NANOS;
        while (!allAgree() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(LONGEST_WAIT_NANOS / 100);
        }
    }

    private boolean allAgree() {
        boolean agree = board.read(Topic.DIGEST).stream()
                .allMatch(post -> post.isSilent() || Arrays.equals(post.value(), digest()));
        heardOtherDigest = !agree;
        return agree;
    }

    private byte[] digest() {
        return ByteBuffer.allocate(Long.BYTES).putLong(changes.all().digest()).array();
    }
}
