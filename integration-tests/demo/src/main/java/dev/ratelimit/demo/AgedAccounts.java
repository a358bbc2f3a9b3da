package dev.ratelimit.demo;

import java.time.Duration;
import java.util.List;

/** The reserve again, against an attacker who has made accounts beforehand. */
final class AgedAccounts implements Scene {
    @Override
    public String title() {
        return "Aged accounts get past the reserve";
    }

    @Override
    public String policy() {
        return "offers";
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
        return Duration.ofSeconds(6);
    }

    @Override
    public String lesson() {
        return "The reserve knows these accounts too, so it refuses everyone alike.";
    }
}
