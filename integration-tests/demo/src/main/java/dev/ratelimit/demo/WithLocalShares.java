package dev.ratelimit.demo;

import java.util.List;

/** A per-key limit of which each node holds a share. */
final class WithLocalShares implements Scene {
    @Override
    public String title() {
        return "A bucket each, with local shares";
    }

    @Override
    public String policy() {
        return "reviews";
    }

    @Override
    public List<Actor> actors() {
        return List.of(Actor.A, Actor.B, Actor.ATTACKER);
    }

    @Override
    public String lesson() {
        return "Each node admits the users from its own share, with no message. The attacker still gets only the limit.";
    }
}
