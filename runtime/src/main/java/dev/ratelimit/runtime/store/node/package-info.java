/** What a node does in front of a cluster or a server: what it decides by itself, its writes, and what it does in an outage. */
@NullMarked
package dev.ratelimit.runtime.store.node;

import org.jspecify.annotations.NullMarked;
