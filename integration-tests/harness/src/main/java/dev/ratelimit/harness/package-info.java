/** Runs a packaged Quarkus application as a cluster of JVMs on 127.0.0.1, loads it, and checks what it admitted. */
@NullMarked
package dev.ratelimit.harness;

import org.jspecify.annotations.NullMarked;
