/** The store of a node that is alone. */
@NullMarked
package dev.ratelimit.runtime.store.local;

import org.jspecify.annotations.NullMarked;
