package dev.ratelimit;

import java.time.Instant;
import java.util.List;

/**
 * A calendar quota has reached a percentage in the policy's {@code notify-at}. It is fired as an asynchronous CDI event, on one node,
 * once for each caller and period. Applications do not implement it, so it may gain methods.
 */
public interface QuotaThreshold {
    /** If a fault makes the event fire again, it has the same id. */
    String id();

    String policy();

    /** Every part of the caller's key; none for the global bucket. They may be whatever the client sent. */
    List<String> keys();

    /** The quota as it was written, such as {@code 10000 per calendar month}. */
    String limit();

    /** Of the quota's count and its grants together. */
    int percent();

    long used();

    Instant periodStart();
}
