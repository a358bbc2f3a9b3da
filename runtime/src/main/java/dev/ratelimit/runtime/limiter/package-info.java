/** A call's buckets, all or nothing; waiting in queues; and settling afterwards. */
@NullMarked
package dev.ratelimit.runtime.limiter;

import org.jspecify.annotations.NullMarked;
