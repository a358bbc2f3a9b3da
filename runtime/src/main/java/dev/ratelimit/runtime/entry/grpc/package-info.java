/** gRPC services, on the separate server and on the Vert.x one. */
@NullMarked
package dev.ratelimit.runtime.entry.grpc;

import org.jspecify.annotations.NullMarked;
