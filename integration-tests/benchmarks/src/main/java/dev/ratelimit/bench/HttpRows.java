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
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The limited twins of an endpoint against the one with no limit, in the same JVMs. */
final class HttpRows {
    private static final int CALLERS = 20_000;
    private static final int TOO_MANY_REQUESTS = 429;
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private HttpRows() {}

    static void oneNode(Options options) throws Exception {
        try (SingleNode node = SingleNode.start(options, "http")) {
            Wrk wrk = node.wrk();
            checkTwins(wrk.servers().get(0));
            List<Contender> sides = List.of(
                    new Contender(Role.OURS, Contender.US, load(wrk, "/limited", CALLERS, 1)),
                    new Contender(Role.OURS, Contender.US + ", refusing", load(wrk, "/refused", 1, 0)),
                    new Contender(Role.BASELINE, "No limit", load(wrk, "/plain", CALLERS, 1)));
            // The twins differ by less than two rounds of one of them do, so they get more rounds.
            save(
                    List.of(Row.HTTP, Row.HTTP_REFUSED),
                    Contender.alternate("", warm(sides, options.warmUp()), options.withRounds(3 * options.rounds())),
                    options);
            Result.save(
                    Row.HTTP_BYTES,
                    Contender.alternate(
                            "",
                            sides.stream()
                                    .map(side -> allocation(side, wrk.servers().get(0)))
                                    .toList(),
                            options.withRounds(1)),
                    options);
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

    /** Each side of each round has new JVMs, which are loaded from the moment they listen. */
    static void coldStart(Options options) throws Exception {
        Function<String, Contender.Run> cold = path -> length -> {
            try (Cluster cluster = threeJvms(options, "http-cold")) {
                Contender.Run run = load(wrk(cluster, options), path, CALLERS, 1);
                run.during(Duration.ofSeconds(10));
                Sample sample = run.during(Duration.ofSeconds(20));
                checkStore(cluster);
                return sample;
            }
        };
        List<Contender> sides = List.of(
                new Contender(Role.OURS, Contender.US, cold.apply("/limited")),
                new Contender(Role.BASELINE, "No limit", cold.apply("/plain")));
        Result.save(Row.HTTP_COLD, Contender.alternate("", sides, options), options);
    }

    /** Measures all of the suite's rows, since the first ones warm the nodes for the others. */
    static void threeNodes(Options options) throws Exception {
        try (Cluster cluster = threeJvms(options, "http-cluster")) {
            Wrk wrk = wrk(cluster, options);
            checkTwins(wrk.servers().get(0));
            List<Contender> sides = clusterSides(wrk, "");
            save(
                    List.of(Row.HTTP_CLUSTER),
                    Contender.alternate("", warm(sides, options.warmUp()), options.withRounds(3 * options.rounds())),
                    options);
            Result.save(
                    Row.HTTP_LATENCY,
                    Contender.alternate(
                            "",
                            clusterSides(wrk.onOneConnection(), "").stream()
                                    .map(HttpRows::medianLatency)
                                    .toList(),
                            options),
                    options);
            Result.save(
                    Row.HTTP_WORK,
                    Contender.alternate(
                            "",
                            warm(clusterSides(wrk, "/work"), options.warmUp().dividedBy(6)),
                            options),
                    options);

            Contender monthly = new Contender(Role.OURS, Contender.US, load(wrk, "/monthly", CALLERS, 1));
            // Three JVMs on two busy cores take minutes to compile Infinispan's write path.
            Contender.warm(List.of(monthly), options.warmUp().multipliedBy(6));
            Result.save(Row.HTTP_MONTHLY, Contender.alternate("", List.of(monthly, sides.get(1)), options), options);
            checkStore(cluster);
        }
    }

    /** Each has a new folder, as it has a volume in production. */
    static Cluster threeJvms(Options options, String name) throws Exception {
        Path directory = Files.createDirectories(options.out().resolve(name));
        Path folders = Files.createTempDirectory(directory, "folders");
        return Cluster.start(
                SingleNode.application(),
                directory,
                IntStream.range(0, 3)
                        .mapToObj(node -> new NodeSpec(
                                Jvms.HOME,
                                options.jvmFlags(),
                                Map.of(
                                        "quarkus.rate-limit.store.directory",
                                        folders.resolve("" + node).toString())))
                        .toList());
    }

    private static Wrk wrk(Cluster cluster, Options options) throws IOException {
        return Wrk.of(cluster.nodes().stream().map(node -> node.uri("/")).toList(), options.out());
    }

    private static void checkStore(Cluster cluster) {
        for (Node node : cluster.nodes()) {
            Sample.check(!node.log().contains("store has failed"), "the store failed on " + node);
        }
    }

    private static List<Contender> clusterSides(Wrk wrk, String prefix) {
        return List.of(
                new Contender(Role.OURS, Contender.US, load(wrk, prefix + "/limited", CALLERS, 1)),
                new Contender(Role.BASELINE, "No limit", load(wrk, prefix + "/plain", CALLERS, 1)));
    }

    private static Contender allocation(Contender side, URI server) {
        return new Contender(side.role(), side.side(), length -> {
            long before = Long.parseLong(get(server, "/allocated", "").body());
            double requests = side.run().during(length).value() * (double) length.toSeconds();
            long bytes = Long.parseLong(get(server, "/allocated", "").body()) - before;
            return new Sample((double) bytes / requests, Double.NaN, Double.NaN, Double.NaN, Double.NaN);
        });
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

    /** @param series one for each row, and last the baseline that they share */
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
        for (String path : List.of("/plain", "/limited", "/monthly")) {
            boolean fields =
                    get(server, path, "probe").headers().firstValue("RateLimit").isPresent();
            boolean limited = get(server, path, "blocked").statusCode() / 100 == 4;
            Sample.check(fields != path.equals("/plain"), path + " is wrong about quota fields");
            Sample.check(limited != path.equals("/plain"), path + " is wrong about a blocked caller");
        }
        get(server, "/refused", "caller-1");
        Sample.check(get(server, "/refused", "caller-1").statusCode() == TOO_MANY_REQUESTS, "/refused does not refuse");
    }

    private static HttpResponse<String> get(URI server, String path, String caller)
            throws IOException, InterruptedException {
        return CLIENT.send(
                HttpRequest.newBuilder(server.resolve(path))
                        .header("X-API-Key", caller)
                        .timeout(SingleNode.START_WITHIN)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
