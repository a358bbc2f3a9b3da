/** Buckets on any server that can compare and set: retries, the list of nodes, the time and the board. */
@NullMarked
package dev.ratelimit.runtime.store.remote;

import org.jspecify.annotations.NullMarked;
