package dev.ratelimit.demo;

import dev.ratelimit.harness.Node;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** What {@code mvn -Pdemo} runs. */
public final class Demo {

    private static final List<Scene> SCENES = List.of(
            new SharedBucket(),
            new BucketEach(),
            new RotatingAccounts(),
            new GlobalCeiling(),
            new SharedQueue(),
            new QueueEach(),
            new Reserved(),
            new AgedAccounts(),
            new WithFairUse(),
            new WithLocalShares(),
            new BlockedFlooder());
    private static final Duration SCENE_LENGTH = Duration.ofSeconds(6);

    private Demo() {}

    /** Takes the example's module, a directory for logs, and whether to keep the nodes up afterwards. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        PrintStream out = System.out;
        try (Stage stage = Stage.open(Example.in(Path.of(arguments[0])), Path.of(arguments[1]), out)) {
            stage.warmUp(new GlobalCeiling());
            out.printf(
                    "%nA and B each send %d calls a second, and an attacker %d, to the nodes in turn.%n"
                            + "The bound is rate x time + burst, for the whole cluster.%n",
                    Actor.A.perSecond(), Actor.ATTACKER.perSecond());
            for (Scene scene : SCENES) {
                if (!stage.play(scene, SCENE_LENGTH).withinBounds()) {
                    throw new IllegalStateException("The cluster admitted more than the bound in: " + scene.title());
                }
            }
            if (Boolean.parseBoolean(arguments[2])) {
                keep(stage.nodes(), stage.admin(), out);
            } else {
                out.printf("%nStopping the nodes. To keep them up and call them yourself: mvn -Pdemo -Dkeep%n%n");
            }
        }
    }

    private static void keep(List<Node> nodes, AdminClient admin, PrintStream out) throws InterruptedException {
        out.printf(
                "%nThe nodes stay up until Ctrl-C. Ask each for a report, and the fourth call is over the limit:%n%n");
        nodes.forEach(node -> out.println(curl(node, "alice")));
        out.println(curl(nodes.get(0), "alice"));
        out.printf("%nAnother caller is untouched:%n%n%s%n%n", curl(nodes.get(0), "bob"));
        out.printf(
                "The operator's page is at %s, for the user %s with the password %s%n%n",
                nodes.get(0).uri(AdminClient.ROOT), AdminClient.USER, admin.password());
        while (nodes.stream().anyMatch(Node::isAlive)) {
            Thread.sleep(500);
        }
    }

    private static String curl(Node node, String key) {
        return "  curl -i -H \"" + Stage.KEY_HEADER + ": " + key + "\" " + node.uri("/report");
    }
}
