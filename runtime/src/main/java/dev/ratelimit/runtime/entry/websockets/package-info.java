/** WebSockets Next. */
@NullMarked
package dev.ratelimit.runtime.entry.websockets;

import org.jspecify.annotations.NullMarked;
