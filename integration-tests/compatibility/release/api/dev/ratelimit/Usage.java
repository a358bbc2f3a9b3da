package dev.ratelimit;

import java.time.Duration;

/** How full a bucket is. Of several limits, the counts are those of the one with the fewest tokens available. */
public interface Usage {

    /** The bucket's size; {@link Long#MAX_VALUE} if unlimited, 0 if blocked. */
    long burst();

    /** The tokens in use, rounded up. It exceeds the burst while calls wait or debt is owed. */
    long used();

    /** The tokens that a call could take at once; 0 during a pause. */
    long available();

    /** How long until every token has returned. */
    Duration untilRefilled();
}
