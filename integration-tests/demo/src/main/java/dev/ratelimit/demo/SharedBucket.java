package dev.ratelimit.demo;

import java.util.List;

/** A global limit alone. */
final class SharedBucket implements Scene {
    @Override
    public String title() {
        return "One shared bucket";
    }

    @Override
    public String policy() {
        return "catalog";
    }

    @Override
    public List<Actor> actors() {
        return List.of(Actor.A, Actor.B, Actor.ATTACKER);
    }

    @Override
    public String lesson() {
        return "A shared bucket protects the service, but A and B pay for the attacker.";
    }
}
