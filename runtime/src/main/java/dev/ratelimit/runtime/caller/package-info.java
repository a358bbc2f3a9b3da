/** Who is calling: the user, the address, the key made of them, and the plan. */
@NullMarked
package dev.ratelimit.runtime.caller;

import org.jspecify.annotations.NullMarked;
