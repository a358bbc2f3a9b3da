/** The early check of Quarkus REST endpoints. */
@NullMarked
package dev.ratelimit.runtime.entry.rest;

import org.jspecify.annotations.NullMarked;
