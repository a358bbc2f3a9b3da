package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.ShareTerms;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.codec.ShareCodec;
import dev.ratelimit.runtime.store.codec.ShareMessage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when this node may use shares, and knows which other nodes may be using theirs.
 *
 * <p>A node that wants shares asks all members twice a second. If all agree, which they do only with the same view and the same policies,
 * it has permission for three seconds from when it asked. So it stops by itself when it is cut off, and never starts
 * while a member does not use shares. It announces the end of that permission in the question, with the groups of
 * buckets that it wants, so every member knows in advance what it has to recall.
 *
 * <p>After a gap or a new view, permission begins anew. The node then learns the recalls in force, and waits until earlier
 * permissions have ended and every bucket has had time to become half empty.
 *
 * <p>A node that wants none asks once for each view, to learn who holds shares and which recalls it must pass on.
 *
 * <p>The monitor guards the round of questions. Calls read the permission without it, and compare its view with the
 * current one, so they stop at a view change before this class has seen it.
 */
final class ShareAgreement {
    static final long PERMISSION_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long ROUND_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long ASK_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long NOT_LOST = Long.MAX_VALUE;

    /**
     * A node that may be using shares, or did so lately.
     *
     * @param lostNanos when it left the view or failed to answer a recall
     */
    record Holder(ShareMessage.Claim claim, long lostNanos) {
        boolean isLost() {
            return lostNanos != NOT_LOST;
        }

        /** The divisor of the largest share that the node had in the last two refill times. A recall assumes that it spent all of it. */
        int parts(ShareTerms terms, long nowNanos) {
            return nowNanos < claim.fewerUntilNanos() + terms.memoryNanos()
                    ? Math.min(claim.parts(), claim.fewerParts())
                    : claim.parts();
        }

        boolean mayHaveUsed(int group, ShareTerms terms, long nowNanos) {
            return terms.divides(parts(terms, nowNanos)) && nowNanos < claim.untilNanos(group) + terms.memoryNanos();
        }
    }

    /**
     * @param parts the divisor of this node's shares
     * @param sinceByGroup the groups that it is for, and since when without a gap
     */
    record Permission(long viewId, int parts, long sinceNanos, long untilNanos, Map<Integer, Long> sinceByGroup) {
        /** By then, earlier permissions and writes without a recall have ended, and a bucket without pause or debt is half empty. */
        long usableFrom(int group, ShareTerms terms) {
            return sinceByGroup.getOrDefault(group, Limit.FOREVER) + PERMISSION_NANOS + terms.refillNanos() / 2 + 1;
        }
    }

    /** @param groups those asked for; none if the round only finds out whether all would agree */
    private record Round(long sentNanos, Peers.View view, Set<Integer> groups, Set<Object> awaited) {}

    private final Map<Object, Holder> holders = new ConcurrentHashMap<>();
    private final CompletableFuture<Boolean> firstRound = new CompletableFuture<>();
    private final Peers peers;
    private final ShareRecords records;
    private final long policies;
    private volatile @Nullable Permission permission;
    private ShareMessage.Claim announced = new ShareMessage.Claim(Integer.MAX_VALUE, 0, Integer.MAX_VALUE, 0);
    private @Nullable Round round;
    private boolean allAgree;

    ShareAgreement(Peers peers, ShareRecords records, long policies) {
        this.peers = peers;
        this.records = records;
        this.policies = policies;
    }

    /** Null while this node may use no share of such a bucket. */
    @Nullable
    Permission permissionFor(int group, ShareTerms terms, long nowNanos) {
        Permission valid = permission(nowNanos);
        return valid != null && terms.divides(valid.parts) && nowNanos >= valid.usableFrom(group, terms) ? valid : null;
    }

    /** Whether a write to such a bucket needs a recall. */
    boolean mayBeInUse(int group, ShareTerms terms, long nowNanos) {
        for (Holder holder : holders.values()) {
            if (holder.mayHaveUsed(group, terms, nowNanos)) {
                return true;
            }
        }
        return false;
    }

    Map<Object, Holder> holders() {
        return holders;
    }

    /** The member is no longer waited for, and gets no permission until it has begun anew. */
    @Nullable
    Holder lose(Object member, long nowNanos) {
        return holders.computeIfPresent(
                member, (same, known) -> new Holder(known.claim, Math.min(known.lostNanos, nowNanos)));
    }

    /** Completes when every member has said whether it uses shares. */
    CompletableFuture<?> firstRound() {
        return firstRound;
    }

    synchronized void tick(Set<Integer> groups, long nowNanos) {
        boolean wanted = !groups.isEmpty();
        Peers.View view = peers.view();
        Round last = round;
        if (last != null && wanted) {
            // Shares hide a frozen member until the permission ends. Asking now spares the first writes the wait to
            // find out.
            last.awaited.stream().filter(view.members()::contains).forEach(peers::isSilent);
        }
        if (last != null
                && last.view.id() == view.id()
                && nowNanos - last.sentNanos < (last.awaited.isEmpty() ? ASK_EVERY_NANOS : ROUND_PATIENCE_NANOS)) {
            return;
        }
        holders.values().removeIf(holder -> nowNanos > holder.claim.untilNanos() + ShareTerms.LONGEST_MEMORY_NANOS);
        holders.keySet().stream()
                .filter(member -> !view.members().contains(member))
                .forEach(member -> lose(member, nowNanos));
        if (!wanted && last != null && last.view.id() == view.id() && last.awaited.isEmpty()) {
            return;
        }

        Permission valid = permission(nowNanos);
        boolean likely = wanted && (valid != null || (last != null && last.awaited.isEmpty() && allAgree));
        if (likely) {
            Map<Integer, Long> untilByGroup = new HashMap<>(announced.untilByGroup());
            untilByGroup.values().removeIf(until -> nowNanos > until + ShareTerms.LONGEST_MEMORY_NANOS);
            groups.forEach(group -> untilByGroup.put(group, nowNanos + PERMISSION_NANOS));
            announced = nextClaim(2 * view.members().size(), nowNanos).on(untilByGroup);
        }
        round = new Round(nowNanos, view, likely ? groups : Set.of(), new HashSet<>(view.members()));
        allAgree = true;
        ShareMessage.Hello hello = new ShareMessage.Hello(
                nowNanos, view.id(), policies, valid == null ? nowNanos : valid.sinceNanos, announced);
        for (Object member : view.members()) {
            if (member.equals(peers.self())) {
                answered(member, answer(member, hello), nowNanos);
            } else {
                peers.send(member, ShareCodec.encode(hello));
            }
        }
    }

    synchronized ShareMessage.HelloReply answer(Object member, ShareMessage.Hello hello) {
        note(member, hello.claim());
        Holder holder = holders.computeIfPresent(
                member,
                (same, known) -> hello.sinceNanos() > known.lostNanos ? new Holder(known.claim, NOT_LOST) : known);
        boolean agreed = hello.viewId() == peers.view().id()
                && hello.policies() == policies
                && (holder == null || !holder.isLost());
        // Asked for three seconds, so that a write that was under way at the first question is included.
        if (hello.sentNanos() - hello.sinceNanos() >= PERMISSION_NANOS) {
            return new ShareMessage.HelloReply(
                    hello.sentNanos(), agreed, announced, ShareMessage.Recalls.NONE, List.of());
        }
        List<ShareMessage.HeardClaim> heard = holders.entrySet().stream()
                .map(entry -> new ShareMessage.HeardClaim(entry.getKey().hashCode(), entry.getValue().claim))
                .toList();
        return new ShareMessage.HelloReply(hello.sentNanos(), agreed, announced, records.recallsInForce(), heard);
    }

    synchronized void answered(Object member, ShareMessage.HelloReply reply, long nowNanos) {
        note(member, reply.claim());
        reply.others().forEach(heard -> note(memberWith(heard.member()), heard.claim()));
        Round current = round;
        if (current == null || current.sentNanos != reply.sentNanos() || !current.awaited.remove(member)) {
            return;
        }
        records.obey(reply.recalls(), nowNanos);
        if (!reply.agreed()) {
            allAgree = false;
            permission = null;
        }
        if (current.awaited.isEmpty()) {
            firstRound.complete(true);
            if (allAgree && !current.groups.isEmpty()) {
                Permission valid = permission(nowNanos);
                Map<Integer, Long> since = new HashMap<>();
                current.groups.forEach(group ->
                        since.put(group, valid == null ? nowNanos : valid.sinceByGroup.getOrDefault(group, nowNanos)));
                permission = new Permission(
                        current.view.id(),
                        2 * current.view.members().size(),
                        valid == null ? nowNanos : valid.sinceNanos,
                        current.sentNanos + PERMISSION_NANOS,
                        since);
            }
        }
    }

    /** For a node that this one has never seen, the hash code itself stands in. */
    private Object memberWith(int hashCode) {
        return Stream.<Object>concat(holders.keySet().stream(), peers.view().members().stream())
                .filter(member -> member.hashCode() == hashCode)
                .findFirst()
                .orElse(hashCode);
    }

    private @Nullable Permission permission(long nowNanos) {
        Permission known = permission;
        return known != null
                        && nowNanos < known.untilNanos
                        && known.viewId == peers.view().id()
                ? known
                : null;
    }

    private ShareMessage.Claim nextClaim(int parts, long nowNanos) {
        ShareMessage.Claim last = announced;
        if (parts <= last.parts()) {
            return new ShareMessage.Claim(
                    parts, nowNanos + PERMISSION_NANOS, last.fewerParts(), last.fewerUntilNanos());
        }
        boolean stillMatters = nowNanos < last.fewerUntilNanos() + ShareTerms.LONGEST_MEMORY_NANOS;
        int fewer = stillMatters ? Math.min(last.parts(), last.fewerParts()) : last.parts();
        return new ShareMessage.Claim(parts, nowNanos + PERMISSION_NANOS, fewer, last.untilNanos());
    }

    private void note(Object member, ShareMessage.Claim claim) {
        if (claim.untilNanos() > 0) {
            holders.merge(
                    member,
                    new Holder(claim, NOT_LOST),
                    (known, told) -> claim.untilNanos() <= known.claim.untilNanos()
                            ? known
                            : new Holder(claim, known.lostNanos));
        }
    }
}
