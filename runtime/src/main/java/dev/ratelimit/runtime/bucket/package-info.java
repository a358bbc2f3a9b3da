/** The arithmetic of a bucket: pure, integer and exact. It knows no clock, store or framework. */
@NullMarked
package dev.ratelimit.runtime.bucket;

import org.jspecify.annotations.NullMarked;
