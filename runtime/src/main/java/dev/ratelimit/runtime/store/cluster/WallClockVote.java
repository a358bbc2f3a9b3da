package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.time.SteadyClock;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Gives all nodes one wall clock, so that a node whose own is wrong does not move a calendar's boundaries. Each node tells the
 * others how its wall clock stands to the cluster's time, and all take the median. Among an even number of nodes, the result
 * that the oldest has reached so far gets a vote too. So one of two nodes cannot change it.
 *
 * <p>Votes arrive on any thread. The monitor guards them, and nothing is posted while it is held.
 */
final class WallClockVote {
    /** How often {@link #announce} is to be called. */
    static final Duration EVERY = Duration.ofSeconds(1);

    private record Vote(long ownOffsetNanos, long agreedOffsetNanos) {}

    private final Map<Object, Vote> others = new HashMap<>();
    private final Board board;
    private final Peers peers;
    private final SteadyClock clock;
    private long agreedOffsetNanos;

    private WallClockVote(Board board, Peers peers, SteadyClock clock) {
        this.board = board;
        this.peers = peers;
        this.clock = clock;
        this.agreedOffsetNanos = clock.ownWallOffsetNanos();
    }

    /** @param peers tells who the members are */
    static WallClockVote start(Board board, Peers peers, SteadyClock clock) {
        WallClockVote vote = new WallClockVote(board, peers, clock);
        board.subscribe(Board.Topic.WALL_CLOCK, vote::count, vote::receive);
        vote.announce();
        return vote;
    }

    void announce() {
        board.post(Board.Topic.WALL_CLOCK, this::count);
    }

    /** A new member is answered at once, so that it has the votes before its first call. */
    private void receive(Object member, byte[] vote) {
        ByteBuffer in = ByteBuffer.wrap(vote);
        boolean isNew;
        synchronized (this) {
            isNew = peers.view().members().contains(member)
                    && others.put(member, new Vote(in.getLong(), in.getLong())) == null;
            count();
        }
        if (isNew) {
            announce();
        }
    }

    /** Sets the clock by the votes that are in, and returns this node's. */
    private synchronized byte[] count() {
        List<?> members = peers.view().members();
        others.keySet().retainAll(members);
        Vote own = new Vote(clock.ownWallOffsetNanos(), agreedOffsetNanos);
        List<Vote> oldestFirst = members.stream()
                .map(member -> member.equals(peers.self()) ? own : others.get(member))
                .filter(Objects::nonNull)
                .toList();
        List<Long> offsets =
                new ArrayList<>(oldestFirst.stream().map(Vote::ownOffsetNanos).toList());
        if (offsets.size() % 2 == 0) {
            offsets.add(oldestFirst.isEmpty() ? agreedOffsetNanos : oldestFirst.get(0).agreedOffsetNanos);
        }
        Collections.sort(offsets);
        agreedOffsetNanos = offsets.get(offsets.size() / 2);
        clock.correctWallBy(agreedOffsetNanos - own.ownOffsetNanos);
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(own.ownOffsetNanos)
                .putLong(agreedOffsetNanos)
                .array();
    }
}
