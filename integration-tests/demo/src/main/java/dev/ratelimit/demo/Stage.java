package dev.ratelimit.demo;

import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.Request;
import dev.ratelimit.harness.Sender;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Three nodes of the example, on which scenes are played. */
final class Stage implements AutoCloseable {

    static final String KEY_HEADER = "X-API-Key";
    private static final int NODES = 3;
    private static final Duration WARM_UP = Duration.ofSeconds(3);
    private static final Duration LONGEST_CALM = Duration.ofMinutes(5);

    private final Example example;
    private final Cluster cluster;
    private final Load load = new Load();
    private final ExecutorService background = Executors.newCachedThreadPool();
    private final AdminClient admin;
    private int runs;

    /**
     * A scene with accounts of its own, so that each starts with a full bucket.
     *
     * @param regulars sends their calm traffic until it is cancelled
     */
    record Run(Scene scene, int number, Future<?> regulars, long readyNanos) {}

    private Stage(Example example, Cluster cluster, AdminClient admin) {
        this.admin = admin;
        this.example = example;
        this.cluster = cluster;
    }

    static Stage open(Example example, Path logs) throws IOException, InterruptedException {
        AdminClient admin = new AdminClient(UUID.randomUUID().toString());
        NodeSpec node = NodeSpec.standard()
                .withPatientStore()
                .withVariable("QUARKUS_SECURITY_USERS_EMBEDDED_USERS_OPERATOR", admin.password());
        return new Stage(example, Cluster.start(example.jar(), logs, Collections.nCopies(NODES, node)), admin);
    }

    AdminClient admin() {
        return admin;
    }

    List<Node> nodes() {
        return cluster.nodes();
    }

    /** A cold JVM answers too slowly to keep a pace. Rehearses a scene, whose global bucket then needs time to refill. */
    void warmUp(Scene scene) throws InterruptedException {
        List<Sender> senders = senders(scene, scene.actors(), ++runs);
        load.inTurn(10 * NODES, senders.get(0).request());
        load.paced(WARM_UP, senders);
    }

    /** Starts the scene's regulars. Scenes on other policies can be played meanwhile. */
    Run prepare(Scene scene) {
        List<Sender> senders = senders(scene, scene.regulars(), ++runs);
        return new Run(
                scene,
                runs,
                background.submit(() -> load.paced(LONGEST_CALM, senders)),
                System.nanoTime() + scene.calm().toNanos());
    }

    Result play(Scene scene, Duration length) throws InterruptedException {
        return play(prepare(scene), length);
    }

    /** Fails if a call gets neither 200 nor 429, or if the cluster admits more than a bound. */
    Result play(Run run, Duration length) throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(run.readyNanos() - System.nanoTime());
        run.regulars().cancel(true);
        Scene scene = run.scene();
        Calls calls = load.paced(length, senders(scene, scene.actors(), run.number()));
        if (!calls.failures().isEmpty()) {
            throw new IllegalStateException(
                    calls.failures().size() + " calls were neither admitted nor refused. The first: "
                            + calls.failures().get(0));
        }
        Result result = new Result(scene, calls, example);
        if (!result.excesses().isEmpty()) {
            throw new IllegalStateException(
                    "The cluster admitted more than the bound in '" + scene.title() + "': " + result.excesses());
        }
        return result;
    }

    @Override
    public void close() {
        background.shutdownNow();
        load.close();
        cluster.close();
    }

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
