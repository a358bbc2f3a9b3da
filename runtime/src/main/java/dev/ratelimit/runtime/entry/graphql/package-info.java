/** SmallRye GraphQL. */
@NullMarked
package dev.ratelimit.runtime.entry.graphql;

import org.jspecify.annotations.NullMarked;
