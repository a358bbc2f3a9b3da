/** Where buckets live: the interfaces between the limiter, a node and its store. */
@NullMarked
package dev.ratelimit.runtime.store;

import org.jspecify.annotations.NullMarked;
