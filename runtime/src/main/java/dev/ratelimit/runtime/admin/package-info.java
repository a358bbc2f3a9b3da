/** Changes to running policies, which all nodes follow, and the counts that show who is calling. */
@NullMarked
package dev.ratelimit.runtime.admin;

import org.jspecify.annotations.NullMarked;
