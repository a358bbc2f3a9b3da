package dev.ratelimit.demo;

import java.util.List;

/** The attacker who rotates accounts again, now against a global limit with a reserve. */
final class Reserved implements Scene {

    @Override
    public String title() {
        return "A reserve for callers who were there before";
    }

    @Override
    public String policy() {
        return "offers";
    }

    @Override
    public List<Actor> actors() {
        return List.of(Actor.A, Actor.B, Actor.ROTATING_ATTACKER);
    }

    @Override
    public List<Actor> regulars() {
        return List.of(Actor.A, Actor.B);
    }

    @Override
    public String lesson() {
        return "New accounts cannot take the last fifth of the burst, so A and B always find room.";
    }
}
