/** Buckets in PostgreSQL, through an Agroal datasource. */
@NullMarked
package dev.ratelimit.runtime.store.postgres;

import org.jspecify.annotations.NullMarked;
