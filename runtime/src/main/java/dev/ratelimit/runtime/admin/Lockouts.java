package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.CallerName;
import dev.ratelimit.runtime.caller.LockoutLabel;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Finds lockouts by reading every bucket in the store. That is slow, but also finds those from before a restart. It finds only those with a label. */
final class Lockouts {
    record Found(String id, String caller, Instant until) implements RateLimitAdmin.LockedOutCaller {}

    private static final int WAIT_SECONDS = 3;

    private final Semaphore searching = new Semaphore(1);
    private final Administration.Parts parts;

    Lockouts(Administration.Parts parts) {
        this.parts = parts;
    }

    /** Those whose key begins with these parts, the latest first. One thread at a time searches, to spare the store. */
    List<Found> of(Policy policy, List<String> written) {
        List<String> beginning = cleaned(policy, written);
        try {
            if (!searching.tryAcquire(WAIT_SECONDS, TimeUnit.SECONDS)) {
                throw new RateLimitAdminException(
                        409, null, "Another search for lockouts is still running. Try again in a moment.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreUnavailableException();
        }
        try {
            return search(policy, beginning, bucketOf(policy, written));
        } finally {
            searching.release();
        }
    }

    /** Null unless the key is whole. A label has only the address that began the lockout, and an IPv6 caller has many. */
    private @Nullable BucketKey bucketOf(Policy policy, List<String> written) {
        List<KeySource> sources = parts.keySources().apply(policy);
        return written.size() < sources.size()
                ? null
                : parts.callers()
                        .withoutPlan(
                                policy,
                                RejectedInput.checking(
                                        "key",
                                        () -> CallerHints.of(sources, null)
                                                .withKey(policy.name(), written.toArray(String[]::new))))
                        .bucket();
    }

    private List<Found> search(Policy policy, List<String> beginning, @Nullable BucketKey named) {
        List<Found> found = new ArrayList<>();
        long now = parts.clock().nanos();
        Instant wallNow = Instant.now();
        if (!parts.storeIsUsable().getAsBoolean()) {
            throw new StoreUnavailableException();
        }
        try {
            parts.allBuckets()
                    .accept(bucket -> LockoutLabel.in(bucket.state(), now)
                            .filter(label -> label.policy().equals(policy.name())
                                    && (label.beginsWith(beginning)
                                            || bucket.key().equals(named)))
                            .ifPresent(label -> found.add(new Found(
                                    CallerName.idOf(bucket.key()),
                                    label.caller(),
                                    wallNow.plusNanos(bucket.state().pausedNanos(now))
                                            .truncatedTo(ChronoUnit.SECONDS)))));
        } catch (RuntimeException e) {
            Logger.getLogger("dev.ratelimit.admin").debug("The store cannot be searched for lockouts", e);
            throw new StoreUnavailableException();
        }
        found.sort(Comparator.comparing(Found::until).reversed().thenComparing(Found::id));
        return found;
    }

    private List<String> cleaned(Policy policy, List<String> written) {
        List<KeySource> sources = parts.keySources().apply(policy);
        if (written.size() > sources.size()) {
            throw RejectedInput.invalid("key", "The key of this policy has only " + sources.size() + " part(s).");
        }
        List<String> cleaned = new ArrayList<>();
        for (String part : written) {
            KeySource source = sources.get(cleaned.size());
            Address address = source.kind() == KeySource.Kind.IP ? Address.parse(part.strip()) : null;
            String value = address != null
                    ? address.toString()
                    : source.clean(CallerLookup.unmasked(part), policy.normalizeKey());
            if (value == null) {
                throw RejectedInput.invalid("key", "A part is empty. Leave out the parts that are to match anything.");
            }
            cleaned.add(value);
        }
        return cleaned;
    }
}
