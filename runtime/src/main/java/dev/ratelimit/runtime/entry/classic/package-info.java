/** The early check of RESTEasy Classic endpoints. */
@NullMarked
package dev.ratelimit.runtime.entry.classic;

import org.jspecify.annotations.NullMarked;
