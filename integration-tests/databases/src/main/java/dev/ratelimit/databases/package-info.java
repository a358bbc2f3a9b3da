@NullMarked
package dev.ratelimit.databases;

import org.jspecify.annotations.NullMarked;
