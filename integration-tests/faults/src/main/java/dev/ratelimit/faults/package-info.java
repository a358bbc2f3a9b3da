/** An application for fault tests, with switches that no real one should have. */
@NullMarked
package dev.ratelimit.faults;

import org.jspecify.annotations.NullMarked;
