package dev.ratelimit.demo;

import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.Request;
import dev.ratelimit.harness.Sender;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Three nodes of the example, on which scenes are played. */
final class Stage implements AutoCloseable {

    static final String KEY_HEADER = "X-API-Key";
    private static final int NODES = 3;
    private static final Duration WARM_UP = Duration.ofSeconds(3);

    private final Example example;
    private final Cluster cluster;
    private final PrintStream out;
    private final Load load = new Load();
    private final AdminClient admin;
    private int runs;

    /** More calls by a scene's actors, with the same accounts. */
    interface Traffic {
        Calls send(Duration length) throws InterruptedException;
    }

    private Stage(Example example, Cluster cluster, AdminClient admin, PrintStream out) {
        this.admin = admin;
        this.example = example;
        this.cluster = cluster;
        this.out = out;
    }

    static Stage open(Example example, Path logs, PrintStream out) throws IOException, InterruptedException {
        out.printf("%nStarting %d JVMs of the example, with logs in %s%n", NODES, logs);
        AdminClient admin = new AdminClient(UUID.randomUUID().toString());
        NodeSpec node = NodeSpec.standard()
                .withPatientStore()
                .withVariable("QUARKUS_SECURITY_USERS_EMBEDDED_USERS_OPERATOR", admin.password());
        Cluster cluster = Cluster.start(example.jar(), logs, Collections.nCopies(NODES, node));
        out.println("They have formed a cluster:");
        cluster.nodes().forEach(each -> out.printf("  %s  %s%n", each, each.uri("/")));
        return new Stage(example, cluster, admin, out);
    }

    AdminClient admin() {
        return admin;
    }

    List<Node> nodes() {
        return cluster.nodes();
    }

    /** A cold JVM answers too slowly to keep a pace. Rehearses a scene, whose global bucket then needs time to refill. */
    void warmUp(Scene scene) throws InterruptedException {
        out.println("Warming up");
        List<Sender> senders = senders(scene, scene.actors(), ++runs);
        load.inTurn(10 * NODES, senders.get(0).request());
        load.paced(WARM_UP, senders);
    }

    Result play(Scene scene, Duration length) throws IOException, InterruptedException {
        out.printf("%n== %s: GET /%s for %d s%n", scene.title(), scene.policy(), length.toSeconds());
        example.limits(scene).forEach(limit -> out.println("   " + limit));
        List<Sender> senders = senders(scene, scene.actors(), ++runs);
        if (!scene.regulars().isEmpty()) {
            out.printf(
                    "   ... %d s of calm traffic come first%n", scene.before().toSeconds());
            load.paced(scene.before(), senders(scene, scene.regulars(), runs));
        }
        Calls calls = load.paced(
                length,
                senders,
                soFar -> out.printf(
                        "   ... %2.0f s %5d admitted %5d refused%n",
                        soFar.span().toMillis() / 1e3, soFar.admitted(), soFar.refused()));
        if (!calls.failures().isEmpty()) {
            throw new IllegalStateException(
                    calls.failures().size() + " calls were neither admitted nor refused. The first: "
                            + calls.failures().get(0));
        }
        Result result = Result.of(scene, example, calls);
        result.print(out);
        out.println("   " + scene.lesson());
        scene.afterwards(this, more -> load.paced(more, senders), out);
        return result;
    }

    @Override
    public void close() {
        load.close();
        cluster.close();
    }

    /** Accounts are new in every run, so that each starts with a full bucket. */
    private List<Sender> senders(Scene scene, List<Actor> actors, int number) {
        String run = "run" + number + "-";
        return actors.stream()
                .map(actor -> new Sender(
                        actor.perSecond(),
                        n -> new Request(
                                actor.name(),
                                cluster.node(n).uri("/" + scene.policy()),
                                Map.of(KEY_HEADER, run + actor.account(n)))))
                .toList();
    }
}
