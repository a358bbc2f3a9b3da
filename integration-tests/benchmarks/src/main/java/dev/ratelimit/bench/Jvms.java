package dev.ratelimit.bench;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Starts other JVMs, and finds what they need. */
final class Jvms {
    static final Path HOME = Path.of(System.getProperty("java.home"));

    private Jvms() {}

    static ProcessBuilder java(List<String> flags, Class<?> main, List<String> arguments) {
        return java(
                flags,
                Stream.concat(
                                Stream.of(
                                        "-Dorg.jboss.logging.provider=jdk",
                                        // Outside Quarkus, JGroups would pick a logger that formats every trace
                                        // message.
                                        "-Djgroups.use.jdk_logger=true",
                                        "-cp",
                                        System.getProperty("java.class.path"),
                                        main.getName()),
                                arguments.stream())
                        .toList());
    }

    static ProcessBuilder java(List<String> flags, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(HOME.resolve("bin/java").toString()));
        command.addAll(flags);
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    static void endChildrenOnExit() {
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly)));
    }

    /** This module's build directory. */
    static Path target() {
        try {
            return Path.of(Jvms.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .resolve("..")
                    .normalize();
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
