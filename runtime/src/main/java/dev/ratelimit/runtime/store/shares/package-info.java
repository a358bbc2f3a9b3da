/** Local shares: admitting a caller who is well within the limit without a message. */
@NullMarked
package dev.ratelimit.runtime.store.shares;

import org.jspecify.annotations.NullMarked;
