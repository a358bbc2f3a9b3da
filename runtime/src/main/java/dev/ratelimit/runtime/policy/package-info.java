/** What a policy is, and the registry that hands out the current ones. */
@NullMarked
package dev.ratelimit.runtime.policy;

import org.jspecify.annotations.NullMarked;
