/** IP addresses, ranges and forwarded headers. Only literals are read: nothing here asks DNS. */
@NullMarked
package dev.ratelimit.runtime.caller.address;

import org.jspecify.annotations.NullMarked;
