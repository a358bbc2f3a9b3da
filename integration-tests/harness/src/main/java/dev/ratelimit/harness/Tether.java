package dev.ratelimit.harness;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * A Java agent that halts its JVM when standard input ends. A node's standard input is a pipe from the process that
 * started it, which the operating system closes however that process dies, even if no shutdown hook runs.
 */
public final class Tether implements Runnable {

    private Tether() {}

    public static void premain(String arguments) {
        Thread thread = new Thread(new Tether(), "tether");
        thread.setDaemon(true);
        thread.start();
    }

    /** Writes this class as an agent into the directory, and returns the JVM flag that loads it. */
    static String install(Path directory) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", Tether.class.getName());
        Path jar = directory.resolve("tether.jar").toAbsolutePath();
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
                InputStream bytes = requireNonNull(Tether.class.getResourceAsStream("Tether.class"))) {
            out.putNextEntry(new JarEntry(Tether.class.getName().replace('.', '/') + ".class"));
            bytes.transferTo(out);
        }
        return "-javaagent:" + jar;
    }

    @Override
    public void run() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println("The pipe from the parent process broke: " + e);
        }
        Runtime.getRuntime().halt(1);
    }
}
