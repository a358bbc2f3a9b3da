package dev.ratelimit.demo;

import java.util.List;

/** A per-key limit alone, against an attacker with one account. */
final class BucketEach implements Scene {
    @Override
    public String title() {
        return "A bucket each";
    }

    @Override
    public String policy() {
        return "orders";
    }

    @Override
    public List<Actor> actors() {
        return List.of(Actor.A, Actor.B, Actor.ATTACKER);
    }

    @Override
    public String lesson() {
        return "With a bucket each, only the attacker is refused, whichever node it calls.";
    }
}
