package dev.ratelimit.demo;

import static dev.ratelimit.demo.Actor.A;
import static dev.ratelimit.demo.Actor.B;

import java.time.Duration;
import java.util.List;

/**
 * The users A and B and an attacker, against one of the example's policies.
 *
 * @param policy also the path of the endpoint that it guards
 * @param regulars who has been calling when the scene begins
 * @param calm for how long at least the regulars have been calling
 */
record Scene(String title, String policy, Actor attacker, List<Actor> regulars, Duration calm) {
    static final Scene SHARED_BUCKET = new Scene("One bucket for all", "catalog", Actor.ATTACKER);
    static final Scene BUCKET_EACH = new Scene("A bucket for each caller", "orders", Actor.ATTACKER);
    static final Scene LOCAL_SHARES = new Scene("The same, with local shares", "reviews", Actor.ATTACKER);
    static final Scene SHARED_QUEUE = new Scene("One queue for all", "stock", Actor.ATTACKER);
    static final Scene QUEUE_EACH = new Scene("A queue for each caller", "delivery", Actor.ATTACKER);
    static final Scene NEW_ACCOUNTS = new Scene("New accounts, a bucket each", "orders", Actor.ROTATING_ATTACKER);
    static final Scene GLOBAL_LIMIT = new Scene("New accounts, a global limit", "search", Actor.ROTATING_ATTACKER);
    static final Scene RESERVE = new Scene(
            "New accounts, a reserve", "offers", Actor.ROTATING_ATTACKER, List.of(A, B), Duration.ofSeconds(3));
    static final Scene AGED_ACCOUNTS = new Scene(
            "Aged accounts, a reserve",
            "offers",
            Actor.AGED_ATTACKER,
            List.of(A, B, Actor.QUIET_ATTACKER),
            Duration.ofSeconds(6));
    static final Scene FAIR_USE = new Scene(
            "Aged accounts, fair use",
            "prices",
            Actor.AGED_ATTACKER,
            List.of(A, B, Actor.QUIET_ATTACKER),
            Duration.ofSeconds(30));
    static final Scene FLOOD = new Scene("Before the operator steps in", "returns", Actor.ATTACKER);

    Scene(String title, String policy, Actor attacker) {
        this(title, policy, attacker, List.of(), Duration.ZERO);
    }

    List<Actor> actors() {
        return List.of(A, B, attacker);
    }
}
