/** Fair use: which callers a global bucket refuses first when it runs low. */
@NullMarked
package dev.ratelimit.runtime.limiter.fair;

import org.jspecify.annotations.NullMarked;
