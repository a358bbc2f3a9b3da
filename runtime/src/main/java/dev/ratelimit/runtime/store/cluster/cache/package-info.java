/** The embedded caches. This is the only package that uses Infinispan's internal classes. */
@NullMarked
package dev.ratelimit.runtime.store.cluster.cache;

import org.jspecify.annotations.NullMarked;
