/** Makes REST clients obey what their upstream says about its limits. */
@NullMarked
package dev.ratelimit.runtime.entry.client;

import org.jspecify.annotations.NullMarked;
