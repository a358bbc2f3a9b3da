/** Network addresses as callers: literals, ranges and what proxies report. Nothing here asks DNS. */
@NullMarked
package dev.ratelimit.runtime.caller.address;

import org.jspecify.annotations.NullMarked;
