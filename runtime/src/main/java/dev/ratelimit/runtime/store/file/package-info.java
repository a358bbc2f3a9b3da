/** The folder in which a node's buckets and live changes survive a restart. */
@NullMarked
package dev.ratelimit.runtime.store.file;

import org.jspecify.annotations.NullMarked;
