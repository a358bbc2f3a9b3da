/** The adapter for an Infinispan Server, over Hot Rod. Nothing else needs the client's classes. */
@NullMarked
package dev.ratelimit.runtime.store.hotrod;

import org.jspecify.annotations.NullMarked;
