/** The embedded caches, their transport and marshalling, and cluster time. Nothing else imports Infinispan. */
@NullMarked
package dev.ratelimit.runtime.store.infinispan;

import org.jspecify.annotations.NullMarked;
