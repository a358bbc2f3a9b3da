package dev.ratelimit.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Loads servers with wrk: one process and thread for each, which share the connections. */
record Wrk(Path script, List<URI> servers, int connections) {
    private static final Pattern RESULT = Pattern.compile("result (\\d+) (\\d+) (\\d+) (\\d+) (\\d+) (\\d+)");

    static Wrk of(List<URI> servers, Path directory) throws IOException {
        Path script = directory.resolve("callers.lua");
        try (InputStream text = requireNonNull(Wrk.class.getResourceAsStream("/callers.lua"))) {
            Files.copy(text, script, StandardCopyOption.REPLACE_EXISTING);
        }
        return new Wrk(script, servers, Driver.OUTSTANDING);
    }

    Wrk onOneConnection() {
        return new Wrk(script, servers.subList(0, 1), 1);
    }

    /** Rates add up over the servers, and a percentile is the worst of theirs. */
    Sample run(String path, int callers, Duration length) throws IOException {
        List<Process> processes = new ArrayList<>();
        for (URI server : servers) {
            processes.add(new ProcessBuilder(
                            "wrk",
                            "-t1",
                            "-c" + connections / servers.size(),
                            "-d" + length.toSeconds() + "s",
                            "--timeout",
                            "30s",
                            "-s",
                            script.toString(),
                            server.resolve(path).toString(),
                            "--",
                            String.valueOf(callers))
                    .redirectErrorStream(true)
                    .start());
        }
        double perSecond = 0;
        double requests = 0;
        double refused = 0;
        double p50 = 0;
        double p99 = 0;
        for (Process process : processes) {
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            Matcher result = RESULT.matcher(output);
            Sample.check(result.find() && field(result, 4) == 0, "wrk failed or lost connections:\n" + output);
            requests += field(result, 1);
            perSecond += field(result, 1) * 1e6 / field(result, 2);
            refused += field(result, 3);
            p50 = Math.max(p50, field(result, 5));
            p99 = Math.max(p99, field(result, 6));
        }
        return new Sample(perSecond, p50, p99, Double.NaN, 1 - refused / requests);
    }

    private static double field(Matcher result, int group) {
        return Double.parseDouble(result.group(group));
    }
}
