/** What the HTTP entry points share: a request's caller and scope, quota fields, and the response to a refusal. */
@NullMarked
package dev.ratelimit.runtime.http;

import org.jspecify.annotations.NullMarked;
