/** What the Dev UI's pages ask for: the running policies, sizing and the simulator. It is on the class path in dev mode only. */
@NullMarked
package dev.ratelimit.runtime.devui;

import org.jspecify.annotations.NullMarked;
