/** HTTP: checks ahead of the interceptor, quota fields, and the response to a refusal. */
@NullMarked
package dev.ratelimit.runtime.http;

import org.jspecify.annotations.NullMarked;
