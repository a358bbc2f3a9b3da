package dev.ratelimit.demo;

import java.util.List;

/** Per-key and global limits together, against an attacker who never uses an account twice. */
final class GlobalCeiling implements Scene {
    @Override
    public String title() {
        return "Rotating accounts meet a global limit";
    }

    @Override
    public String policy() {
        return "search";
    }

    @Override
    public List<Actor> actors() {
        return List.of(Actor.A, Actor.B, Actor.ROTATING_ATTACKER);
    }

    @Override
    public String lesson() {
        return "A global limit holds the total, though it refuses A and B too.";
    }
}
