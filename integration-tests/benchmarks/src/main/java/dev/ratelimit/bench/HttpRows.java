package dev.ratelimit.bench;

import dev.ratelimit.bench.Series.Role;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The limited twins of an endpoint against the one with no limit, in the same JVMs. */
final class HttpRows {
    private static final int CALLERS = 10_000;
    private static final int CLUSTER_CALLERS = 20_000;
    private static final int TOO_MANY_REQUESTS = 429;
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private HttpRows() {}

    static void oneNode(Options options) throws Exception {
        try (SingleNode node = SingleNode.start(options, "http")) {
            List<Row> rows = options.rowsOf(Suite.HTTP);
            save(rows, measure(rows, node.wrk(), options), options);
        }
    }

    /** Administration is on or off for a whole JVM, so two of them take turns. */
    static void administration(Options options) throws Exception {
        try (SingleNode on = SingleNode.start(options, "admin-on", "-Dbench.admin=true");
                SingleNode off = SingleNode.start(options, "admin-off")) {
            List<Contender> sides = List.of(
                    new Contender(Role.OURS, "Administration on", load(on.wrk(), "/limited", CALLERS, 1)),
                    new Contender(Role.BASELINE, "Off", load(off.wrk(), "/limited", CALLERS, 1)));
            Result.save(
                    Row.HTTP_ADMIN,
                    Contender.alternate("", warm(sides, options.warmUp()), options.withRounds(3 * options.rounds())),
                    options);
        }
    }

    static void fairUse(Options options) throws Exception {
        try (SingleNode node = SingleNode.start(options, "fair")) {
            List<Contender> sides = List.of(
                    new Contender(Role.OURS, "With fair use", load(node.wrk(), "/fair", CALLERS, 1)),
                    new Contender(Role.BASELINE, "Without", load(node.wrk(), "/limited", CALLERS, 1)));
            Result.save(Row.HTTP_FAIR, Contender.alternate("", warm(sides, options.warmUp()), options), options);
        }
    }

    /** Measures all of the suite's rows, since the first ones warm the nodes for the others. */
    static void threeNodes(Options options) throws Exception {
        Path directory = options.out().resolve("http-cluster");
        NodeSpec spec = new NodeSpec(Jvms.HOME, options.jvmFlags(), Map.of()).withoutFolder();
        try (Cluster cluster = Cluster.start(SingleNode.application(), directory, Collections.nCopies(3, spec))) {
            Wrk wrk = Wrk.of(cluster.nodes().stream().map(node -> node.uri("/")).toList(), directory);
            checkTwins(wrk.servers().get(0));
            // Three JVMs on two busy cores take minutes to compile Infinispan's write path.
            warm(clusterSides(wrk, "").subList(0, 1), options.warmUp().multipliedBy(6));
            List<Series> series = Contender.alternate(
                    "", warm(clusterSides(wrk, ""), options.warmUp()), options.withRounds(3 * options.rounds()));
            List<Series> latency = Contender.alternate(
                    "",
                    clusterSides(wrk.onOneConnection(), "").stream()
                            .map(HttpRows::medianLatency)
                            .toList(),
                    options);
            List<Series> work = Contender.alternate(
                    "", warm(clusterSides(wrk, "/work"), options.warmUp().dividedBy(6)), options);
            for (Node node : cluster.nodes()) {
                Sample.check(!node.log().contains("store has failed"), "the store failed on " + node);
            }
            save(List.of(Row.HTTP_CLUSTER, Row.HTTP_SHARES), series, options);
            Result.save(Row.HTTP_LATENCY, latency, options);
            Result.save(Row.HTTP_WORK, work, options);
        }
    }

    private static List<Contender> clusterSides(Wrk wrk, String prefix) {
        return List.of(
                new Contender(
                        Role.OURS, Contender.US + ", shares off", load(wrk, prefix + "/stored", CLUSTER_CALLERS, 1)),
                new Contender(
                        Role.OURS, Contender.US + ", shares on", load(wrk, prefix + "/shared", CLUSTER_CALLERS, 1)),
                new Contender(Role.BASELINE, "No limit", load(wrk, prefix + "/plain", CLUSTER_CALLERS, 1)));
    }

    private static Contender medianLatency(Contender side) {
        return new Contender(side.role(), side.side(), length -> {
            Sample sample = side.run().during(length);
            return new Sample(
                    sample.p50Micros(), sample.p50Micros(), sample.p99Micros(), sample.writes(), sample.admitted());
        });
    }

    private static List<Contender> warm(List<Contender> sides, Duration each) throws Exception {
        Contender.warm(sides, each);
        return sides;
    }

    /** A series for each row, and last the baseline that they share. */
    private static List<Series> measure(List<Row> rows, Wrk wrk, Options options) throws Exception {
        checkTwins(wrk.servers().get(0));
        List<Contender> sides = new ArrayList<>();
        for (Row row : rows) {
            Contender.Run run =
                    switch (row) {
                        case HTTP_REFUSED -> load(wrk, "/refused", 1, 0);
                        case HTTP_QUOTA -> load(wrk, "/quota", CALLERS, 1);
                        default -> load(wrk, "/limited", CALLERS, 1);
                    };
            sides.add(new Contender(Role.OURS, Contender.US, run));
        }
        sides.add(new Contender(Role.BASELINE, "No limit", load(wrk, "/plain", CALLERS, 1)));
        Contender.warm(sides, options.warmUp());
        // The twins differ by less than two rounds of one of them do, so they get more rounds.
        return Contender.alternate("", sides, options.withRounds(3 * options.rounds()));
    }

    private static void save(List<Row> rows, List<Series> series, Options options) throws IOException {
        for (int i = 0; i < rows.size(); i++) {
            Result.save(rows.get(i), List.of(series.get(i), series.get(rows.size())), options);
        }
    }

    private static Contender.Run load(Wrk wrk, String path, int callers, int shareDue) {
        return length -> {
            Sample sample = wrk.run(path, callers, length);
            Sample.check(
                    sample.admitted() == shareDue,
                    path + " admitted a share of " + sample.admitted() + ", not " + shareDue);
            return sample;
        };
    }

    /** Shows that each twin is what its name says, and spends the only token of the caller who is to be refused. */
    private static void checkTwins(URI server) throws IOException, InterruptedException {
        for (String path : List.of("/plain", "/limited", "/quota", "/stored", "/shared")) {
            boolean fields =
                    get(server, path, "probe").headers().firstValue("RateLimit").isPresent();
            boolean limited = get(server, path, "blocked").statusCode() / 100 == 4;
            Sample.check(fields == path.equals("/quota"), path + " is wrong about quota fields");
            Sample.check(limited != path.equals("/plain"), path + " is wrong about a blocked caller");
        }
        get(server, "/refused", "caller-1");
        Sample.check(get(server, "/refused", "caller-1").statusCode() == TOO_MANY_REQUESTS, "/refused does not refuse");
    }

    private static HttpResponse<Void> get(URI server, String path, String caller)
            throws IOException, InterruptedException {
        return CLIENT.send(
                HttpRequest.newBuilder(server.resolve(path))
                        .header("X-API-Key", caller)
                        .timeout(SingleNode.START_WITHIN)
                        .build(),
                HttpResponse.BodyHandlers.discarding());
    }
}
