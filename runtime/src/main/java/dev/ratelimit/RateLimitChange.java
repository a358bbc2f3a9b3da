package dev.ratelimit;

import java.time.Instant;
import java.util.Optional;

/**
 * Something that an operator has changed while the application runs. Each is also a CDI event, for {@code @Observes} and
 * {@code @ObservesAsync}, on the node where it was made.
 *
 * <p>Applications do not implement this interface.
 */
public interface RateLimitChange {
    /** For {@link RateLimitAdmin#undoChange}. */
    String id();

    String policy();

    /** The policy's {@code per-key}, {@code global}, {@code mode} or {@code plans.<plan>}; or a caller's {@code limit}, {@code bucket} or {@code grant}. */
    String property();

    /** The caller, masked if the key may be a secret. A stranger has chosen this text. Empty for a whole policy. */
    Optional<String> caller();

    /** For {@link RateLimitAdmin#byId}. */
    Optional<String> callerId();

    /** As it would be written in a property; {@code none} where there was no value. */
    String oldValue();

    String newValue();

    /** The user's name; or {@code the application}, or {@code a deployment}. */
    String by();

    Instant at();

    /** When it ends by itself. */
    Optional<Instant> until();
}
