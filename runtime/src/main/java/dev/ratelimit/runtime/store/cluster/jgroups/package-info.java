/** The cluster's network: transport, discovery, membership and time. */
@NullMarked
package dev.ratelimit.runtime.store.cluster.jgroups;

import org.jspecify.annotations.NullMarked;
