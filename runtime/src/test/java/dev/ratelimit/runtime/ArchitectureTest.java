package dev.ratelimit.runtime;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.limiter.Ticket;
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
                "bucket         | dev.ratelimit",
                "time           | org.jboss.logging",
                "store          | .bucket .time dev.ratelimit",
                "store.codec    | .bucket .store",
                "store.local    | .bucket .time .store .store.room",
                "store.room     | .bucket .time .store org.jboss.logging dev.ratelimit",
                "store.file     | .bucket .time .store .store.codec org.jboss.logging io.netty.util.concurrent io.quarkus.runtime.configuration dev.ratelimit",
                "store.node     | .bucket .time .store .store.codec org.jboss.logging dev.ratelimit",
                "store.remote   | .bucket .time .store .store.codec .store.room org.jboss.logging io.netty.util.concurrent",
                "store.hotrod   | .store.remote org.infinispan.. io.quarkus.. io.smallrye.. jakarta.. org.jboss.logging",
                "store.redis    | .store.remote io.vertx.. io.quarkus.. io.smallrye.. jakarta.. org.eclipse.microprofile.config",
                "store.postgres | .store.remote io.agroal.api.. io.quarkus.. io.smallrye.. jakarta.. javax.net.ssl io.netty.util.concurrent",
                "policy         | .bucket .time .store .caller.address",
                "limiter        | .bucket .time .store .policy .caller .limiter.fair dev.ratelimit",
                "limiter.fair   | .bucket .time .store",
                "config         | .bucket .store .store.codec .policy .caller.address io.netty.util io.smallrye.. io.quarkus.runtime.. org.eclipse.microprofile.config.."
            })
    void theCoreDependsOnlyDownwards(String name, String allowed) {
        Stream<String> others = Stream.of(allowed.split(" "))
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
    void onlyTheArithmeticTheSyntaxAndTheCodecKnowTheKindsOfLimit() {
        noClasses()
                .that()
                .resideOutsideOfPackages(RUNTIME + "bucket", RUNTIME + "store.codec")
                .and()
                .doNotBelongToAnyOf(LimitSyntax.class, LimitText.class)
                .and()
                .doNotHaveSimpleName("KindSyntax")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Stream.concat(Stream.of(Limit.class.getPermittedSubclasses()), Stream.of(Level.class))
                        .toArray(Class<?>[]::new))
                .check(CLASSES);
    }

    @Test
    void onlyOnePackageKnowsEmbeddedInfinispan() {
        noClasses()
                .that()
                .resideOutsideOfPackages(RUNTIME + "store.cluster.cache", RUNTIME + "store.hotrod")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.infinispan..")
                .check(CLASSES);
        noClasses()
                .that()
                .resideOutsideOfPackage(RUNTIME + "store.cluster..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.jgroups..")
                .check(CLASSES);
    }

    @Test
    void theServerStoreUsesOnlyTheClientsPublicClasses() {
        noClasses()
                .that()
                .resideInAPackage(RUNTIME + "store.hotrod")
                .should()
                .dependOnClassesThat(resideInAPackage("org.infinispan..")
                        .and(resideOutsideOfPackages(
                                "org.infinispan.client.hotrod",
                                "org.infinispan.client.hotrod.exceptions",
                                "org.infinispan.commons..")))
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
    void everyExceptionThatCanReachAnApplicationIsPublicApi() {
        assertThat(CLASSES.stream()
                        .filter(type -> type.isAssignableTo(Throwable.class)
                                && !type.getPackageName().equals("dev.ratelimit"))
                        .map(JavaClass::getSimpleName))
                .as("the stores turn these into a store failure")
                .containsExactlyInAnyOrder("FormatException", "ServerException", "RecallException");
    }

    @Test
    void onlyAScopeEndsTheTicketsOfAnEntryPoint() {
        noClasses()
                .that()
                .resideInAnyPackage(RUNTIME + "entry..", RUNTIME + "http..", RUNTIME + "admin..")
                .and()
                .doNotBelongToAnyOf(CallScope.class)
                .should()
                .accessTargetWhere(
                        target(owner(name(Ticket.class.getName()))).and(target(nameMatching("judge|close|release"))))
                .check(CLASSES);
    }

    @Test
    void theStoresInterfacesStayNarrow() {
        assertThat(CLASSES.stream()
                        .filter(type ->
                                type.isInterface() && type.getPackageName().startsWith(RUNTIME + "store")))
                .isNotEmpty()
                .allSatisfy(
                        type -> assertThat(type.getMethods()).as(type.getName()).hasSizeLessThanOrEqualTo(6));
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching(RUNTIME + "(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void noTwoTopLevelTypesShareAName() {
        assertThat(CLASSES.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }
}
