/** What a node does in front of a shared store: what it decides by itself, its writes, and the settlements that it owes. */
@NullMarked
package dev.ratelimit.runtime.store.shared;

import org.jspecify.annotations.NullMarked;
