/** Where buckets live: what the limiter asks of a store, and what a shared one has to provide. */
@NullMarked
package dev.ratelimit.runtime.store;

import org.jspecify.annotations.NullMarked;
