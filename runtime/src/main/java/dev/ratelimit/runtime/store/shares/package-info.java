/** Local shares: admitting a caller who is well within the limit without a message. docs/local-shares.md has the reasoning. */
@NullMarked
package dev.ratelimit.runtime.store.shares;

import org.jspecify.annotations.NullMarked;
