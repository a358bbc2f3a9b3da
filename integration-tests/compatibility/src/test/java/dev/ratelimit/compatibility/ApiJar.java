package dev.ratelimit.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Makes a jar that holds the public packages and nothing else. */
final class ApiJar {

    private static final List<String> PACKAGES = List.of("dev/ratelimit", "dev/ratelimit/test");

    private ApiJar() {}

    static Path fromSources(Path sources, Path jar) throws IOException {
        Path classes = Files.createTempDirectory(jar.getParent(), "classes");
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "--release", "17", "-d", classes.toString()));
        try (Stream<Path> files = Files.walk(sources)) {
            files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(arguments::add);
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int exit = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments.toArray(String[]::new));
        assertThat(exit)
                .as("compiling %s:%n%s", sources, errors.toString(StandardCharsets.UTF_8))
                .isZero();
        return fromClasses(classes, jar);
    }

    /** @param classes a directory or a jar */
    static Path fromClasses(Path classes, Path jar) throws IOException {
        if (Files.isRegularFile(classes)) {
            try (FileSystem zip = FileSystems.newFileSystem(classes)) {
                return fromClasses(zip.getPath("/"), jar);
            }
        }
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            for (String name : PACKAGES) {
                for (Path file : classFilesIn(classes.resolve(name))) {
                    out.putNextEntry(new JarEntry(name + "/" + file.getFileName()));
                    Files.copy(file, out);
                }
            }
        }
        return jar;
    }

    private static List<Path> classFilesIn(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(".class")).toList();
        }
    }
}
