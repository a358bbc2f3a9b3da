package dev.ratelimit.runtime;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {

    private static final String RUNTIME = "dev.ratelimit.runtime.";
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.ratelimit");

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "bucket  | ",
                "store   | .bucket org.jboss.logging com.github.benmanes.caffeine..",
                "limiter | .bucket .store org.jboss.logging",
                "config  | .bucket .caller.address io.netty.util io.smallrye.. io.quarkus.runtime.. org.eclipse.microprofile.config.."
            })
    void theCoreDependsOnlyDownwards(String name, String allowed) {
        Stream<String> others = allowed == null
                ? Stream.of()
                : Stream.of(allowed.split(" "))
                        .map(other -> other.startsWith(".") ? RUNTIME + other.substring(1) : other);
        String[] packages = Stream.concat(Stream.of("java..", "org.jspecify..", RUNTIME + name), others)
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage(RUNTIME + name)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(packages)
                .check(CLASSES);
    }

    @Test
    void onlyOnePackageKnowsInfinispan() {
        noClasses()
                .that()
                .resideOutsideOfPackage(RUNTIME + "store.infinispan..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.infinispan..", "org.jgroups..")
                .check(CLASSES);
    }

    @Test
    void thePublicPackagesShowNothingInternal() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.ratelimit", "dev.ratelimit.test")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(RUNTIME + ".")
                .check(CLASSES);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching(RUNTIME + "(**)").should().beFreeOfCycles().check(CLASSES);
    }
}
