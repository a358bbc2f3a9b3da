package dev.ratelimit.demo;

import java.util.List;

/** A global queue alone. */
final class SharedQueue implements Scene {
    @Override
    public String title() {
        return "One shared queue";
    }

    @Override
    public String policy() {
        return "stock";
    }

    @Override
    public List<Actor> actors() {
        return List.of(Actor.A, Actor.B, Actor.ATTACKER);
    }

    @Override
    public String lesson() {
        return "The service gets a steady stream, but the attacker fills the queue: A and B wait, and are dropped too.";
    }
}
