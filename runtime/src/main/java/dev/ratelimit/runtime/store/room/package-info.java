/** Keeps the buckets of every store within {@code store.max-keys}, without ever forgetting a quota. */
@NullMarked
package dev.ratelimit.runtime.store.room;

import org.jspecify.annotations.NullMarked;
