package dev.ratelimit.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The comparison itself, on one type before and after a change. */
class BreakingChangesTest {

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            interface A { void a(); }           | interface A {}                                    | METHOD_REMOVED a()
            interface A { interface B {} }      | interface A {}                                    | CLASS_REMOVED
            interface A { Comparable<A> a(); }  | interface A { Comparable<String> a(); }           | changed or removed method java.lang.Comparable
            interface A {}                      | interface A { void a(); }                         | new abstract method a
            interface A {}                      | interface A extends Runnable {}                   | new abstract method run
            interface A { default void a() {} } | interface A { void a(); }                         | new abstract method a
            enum A { X }                        | enum A { X, Y }                                   | new enum constant Y
            record A(int x) {}                  | record A(int x, int y) { public A(int x) { this(x, 0); } } | new record component y
            @interface A {}                     | @interface A { int a(); }                         | new annotation member without default a
            @interface A { int a() default 1; } | @interface A { int a() default 2; }               | changed or removed default a
            """)
    void aBreakingChangeIsReported(String before, String after, String report) throws Exception {
        assertThat(changes(before, after)).anyMatch(change -> change.contains(report));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            interface A {}   | interface A { default void a() {} }
            interface A {}   | interface A { interface B { void b(); } }
            final class A {} | final class A { public void a() {} }
            @interface A {}  | @interface A { int a() default 1; }
            """)
    void aHarmlessAdditionIsNot(String before, String after) throws Exception {
        assertThat(changes(before, after)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            interface A {}                      | interface A { void a(); }
            interface A {}                      | interface A extends Runnable {}
            interface A { default void a() {} } | interface A { void a(); }
            """)
    void anInterfaceThatIsOnlyCalledMayGainAbstractMethods(String before, String after) throws Exception {
        assertThat(changes(before, after, Set.of())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            interface A { void a(); }           | interface A {}                          | METHOD_REMOVED a()
            interface A { int a(); }            | interface A { long a(); }               | METHOD_RETURN_TYPE_CHANGED a()
            interface A { Comparable<A> a(); }  | interface A { Comparable<String> a(); } | changed or removed method
            interface A extends Runnable {}     | interface A {}                          | changed or removed method void run
            enum A { X }                        | enum A { X, Y }                         | new enum constant Y
            @interface A {}                     | @interface A { int a(); }               | new annotation member without default a
            """)
    void whatBreaksACallerIsReportedForEveryType(String before, String after, String report) throws Exception {
        assertThat(changes(before, after, Set.of())).anyMatch(change -> change.contains(report));
    }

    private List<String> changes(String before, String after) throws Exception {
        return changes(before, after, Set.of("dev.ratelimit.A"));
    }

    private List<String> changes(String before, String after, Set<String> implemented) throws Exception {
        return BreakingChanges.between(jar("before", before), jar("after", after), implemented);
    }

    private Path jar(String name, String type) throws IOException {
        Path sources = Files.createDirectory(directory.resolve(name));
        Files.writeString(sources.resolve("A.java"), "package dev.ratelimit; public " + type);
        return ApiJar.fromSources(sources, directory.resolve(name + ".jar"));
    }
}
