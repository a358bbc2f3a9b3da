package dev.ratelimit.demo;

import java.util.List;

/** A per-key limit alone, against an attacker who never uses an account twice. */
final class RotatingAccounts implements Scene {
    @Override
    public String title() {
        return "The attacker rotates accounts";
    }

    @Override
    public String policy() {
        return "orders";
    }

    @Override
    public List<Actor> actors() {
        return List.of(Actor.A, Actor.B, Actor.ROTATING_ATTACKER);
    }

    @Override
    public String lesson() {
        return "Every new account has a full bucket, so per-key limits alone stop nothing.";
    }
}
