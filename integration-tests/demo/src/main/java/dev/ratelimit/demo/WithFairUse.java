package dev.ratelimit.demo;

import java.time.Duration;
import java.util.List;

/** The aged accounts again, now against fair use. */
final class WithFairUse implements Scene {
    @Override
    public String title() {
        return "Fair use against aged accounts";
    }

    @Override
    public String policy() {
        return "prices";
    }

    @Override
    public List<Actor> actors() {
        return List.of(Actor.A, Actor.B, Actor.AGED_ATTACKER);
    }

    @Override
    public List<Actor> regulars() {
        return List.of(Actor.A, Actor.B, Actor.QUIET_ATTACKER);
    }

    @Override
    public Duration before() {
        return Duration.ofSeconds(30);
    }

    @Override
    public String lesson() {
        return "Each caller keeps their usual rate, and the attacker gets only what is left.";
    }
}
