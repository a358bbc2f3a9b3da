/** The routes of administration, and the operator's page. */
@NullMarked
package dev.ratelimit.runtime.admin.http;

import org.jspecify.annotations.NullMarked;
