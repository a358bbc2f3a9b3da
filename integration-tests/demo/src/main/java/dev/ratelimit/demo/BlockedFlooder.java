package dev.ratelimit.demo;

import dev.ratelimit.harness.Calls;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;

/** An operator asks one node who is flooding, and blocks that caller on another. */
final class BlockedFlooder implements Scene {
    private static final int TOO_MANY_REQUESTS = 429;

    @Override
    public String title() {
        return "An operator blocks a flooder";
    }

    @Override
    public String policy() {
        return "returns";
    }

    @Override
    public List<Actor> actors() {
        return List.of(Actor.A, Actor.B, Actor.ATTACKER);
    }

    @Override
    public String lesson() {
        return "The attacker is refused, but still gets its whole limit. Now the operator steps in.";
    }

    @Override
    public void afterwards(Stage stage, Stage.Traffic traffic, PrintStream out)
            throws IOException, InterruptedException {
        JsonArray top = stage.admin().top(stage.nodes().get(0), policy());
        out.printf("%n   Node 1: GET %spolicies/%s/top%n", AdminClient.ROOT, policy());
        top.forEach(caller -> out.println("   " + caller));
        JsonObject busiest = top.getJsonObject(0);
        stage.admin().block(stage.nodes().get(1), policy(), busiest.getString("id"));
        out.printf("%n   Node 2 is told to block the first for an hour. Then everybody calls again:%n");

        Calls calls = traffic.send(Duration.ofSeconds(2));
        for (Actor actor : actors()) {
            Calls own = calls.of(actor.name());
            long blocked = own.all().stream()
                    .filter(call -> call.status() == TOO_MANY_REQUESTS)
                    .count();
            out.printf(
                    "   %-9s %4d offered %4d admitted %4d blocked%n",
                    actor.name(), own.offered(), own.admitted(), blocked);
            if (blocked != (actor.equals(Actor.ATTACKER) ? own.offered() : 0)) {
                throw new IllegalStateException("The block is wrong for " + actor.name());
            }
        }
    }
}
