package dev.ratelimit.demo;

import dev.ratelimit.harness.Node;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** What {@code mvn -q -Pdemo} runs. */
public final class Demo {

    private static final List<Scene> FIRST_SCENES = List.of(
            Scene.SHARED_BUCKET,
            Scene.BUCKET_EACH,
            Scene.LOCAL_SHARES,
            Scene.SHARED_QUEUE,
            Scene.QUEUE_EACH,
            Scene.NEW_ACCOUNTS,
            Scene.GLOBAL_LIMIT,
            Scene.RESERVE,
            Scene.AGED_ACCOUNTS);
    private static final Duration LENGTH = Duration.ofSeconds(4);
    private static final Duration INCIDENT_LENGTH = Duration.ofSeconds(2);

    private Demo() {}

    /** Takes the example's module, a directory for logs, and whether to keep the nodes up afterwards. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        PrintStream out = System.out;
        out.println("Starting three JVMs of the example on 127.0.0.1");
        try (Stage stage = Stage.open(Example.in(Path.of(arguments[0])), Path.of(arguments[1]))) {
            out.println("They have formed a cluster. Warming up");
            stage.warmUp(Scene.GLOBAL_LIMIT);
            out.printf(
                    "%nTwo users each send %d calls a second, and an attacker %d, to the nodes in turn.%n%n",
                    Actor.A.perSecond(), Actor.ATTACKER.perSecond());
            playScenes(stage, new Table(out));
            out.printf("%nEvery bucket kept to its bound, rate x time + burst, in every stretch of time.%n");
            if (Boolean.parseBoolean(arguments[2])) {
                keep(stage.nodes(), stage.admin(), out);
            } else {
                out.println("docs/demo.md explains the scenes. Add -Dkeep to call the nodes yourself.");
            }
        }
    }

    private static void playScenes(Stage stage, Table table) throws IOException, InterruptedException {
        table.printHeader();
        // Fair use needs half a minute to learn who the regulars are, so they start now.
        Stage.Run fairUse = stage.prepare(Scene.FAIR_USE);
        for (Scene scene : FIRST_SCENES) {
            table.print(scene.title(), stage.play(scene, LENGTH));
        }
        table.print(Scene.FAIR_USE.title(), stage.play(fairUse, LENGTH));

        Stage.Run flood = stage.prepare(Scene.FLOOD);
        table.print(Scene.FLOOD.title(), stage.play(flood, INCIDENT_LENGTH));
        table.print("After the attacker is blocked", Incident.blockFlooder(stage, flood, INCIDENT_LENGTH));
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
