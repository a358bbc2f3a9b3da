package dev.ratelimit.demo;

import java.util.List;

/** A per-key queue alone, against an attacker with one account. */
final class QueueEach implements Scene {
    @Override
    public String title() {
        return "A queue each";
    }

    @Override
    public String policy() {
        return "delivery";
    }

    @Override
    public List<Actor> actors() {
        return List.of(Actor.A, Actor.B, Actor.ATTACKER);
    }

    @Override
    public String lesson() {
        return "With a queue each, only the attacker waits long, and only the attacker is dropped.";
    }
}
