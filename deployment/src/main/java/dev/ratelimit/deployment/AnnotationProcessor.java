package dev.ratelimit.deployment;

import dev.ratelimit.RateLimited;
import dev.ratelimit.runtime.entry.MethodSpec;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.ValidationPhaseBuildItem.ValidationErrorBuildItem;
import io.quarkus.arc.processor.BeanInfo;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.ApplicationIndexBuildItem;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveClassBuildItem;
import io.smallrye.config.Expressions;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.DefinitionException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.DotName;
import org.jboss.logging.Logger;

/** Finds the annotations, makes the interceptor reach them, and fails the build for any that would do nothing. */
class AnnotationProcessor {

    private static final Logger LOG = Logger.getLogger("dev.ratelimit");

    @BuildStep
    LimitedMethodsBuildItem scan(CombinedIndexBuildItem index, ApplicationIndexBuildItem application) {
        LimitedMethodsBuildItem found = new AnnotationScanner(index.getIndex(), index.getComputingIndex())
                .scan(application.getIndex().getKnownClasses());
        found.warnings.forEach(LOG::warn);
        new BackgroundMethods(name -> Expressions.withoutExpansion(
                        () -> ConfigProvider.getConfig().getConfigValue(name).getValue()))
                .warnings(found.methods)
                .forEach(LOG::warn);
        return found;
    }

    /**
     * CDI does not inherit from an interface or an overridden method, nor bind a method by a stereotype. A class that gets a limit in one of those ways is
     * bound as a whole, and the interceptor lets its other methods through.
     */
    @BuildStep
    AnnotationsTransformerBuildItem bindInherited(LimitedMethodsBuildItem found) {
        Set<DotName> inheriting = found.methods.stream()
                .filter(limited -> !limited.type().isInterface() || limited.isRestClient())
                .filter(limited -> limited.hasLimits() && !limited.isStatic() && !limited.isWrittenInPlace())
                .map(limited -> limited.type().name())
                .collect(Collectors.toSet());
        return new AnnotationsTransformerBuildItem(AnnotationTransformation.forClasses()
                .whenClass(type -> inheriting.contains(type.name())
                        || type.interfaceNames().stream().anyMatch(inheriting::contains))
                .whenNoneMatch(Names.RATE_LIMITED)
                .whenNoneMatch(Names.RATE_LIMITED_LIST)
                .transform(context -> context.add(RateLimited.class)));
    }

    /** Quarkus takes a method with a stereotype for a producer, so ours are swapped for the binding before it looks. */
    @BuildStep
    AnnotationsTransformerBuildItem bindStereotypedMethods(CombinedIndexBuildItem index) {
        Set<DotName> stereotypes = new LimitAnnotations(index.getComputingIndex()).stereotypesIn(index.getIndex());
        return new AnnotationsTransformerBuildItem(AnnotationTransformation.forMethods()
                .priority(Integer.MAX_VALUE)
                .whenAnyMatch(annotation -> stereotypes.contains(annotation.name()))
                .whenNoneMatch(Produces.class)
                .transform(context -> {
                    context.remove(annotation -> stereotypes.contains(annotation.name()));
                    if (!LimitAnnotations.areWrittenOn(context.declaration())) {
                        context.add(RateLimited.class);
                    }
                }));
    }

    /** The container would stop at the first of these, before the other errors are reported. */
    @BuildStep
    AnnotationsTransformerBuildItem hidePrivateMethods() {
        return new AnnotationsTransformerBuildItem(AnnotationTransformation.forMethods()
                .whenMethod(method -> Modifier.isPrivate(method.flags()))
                .transform(context ->
                        context.remove(annotation -> annotation.name().equals(Names.RATE_LIMITED)
                                || annotation.name().equals(Names.RATE_LIMITED_LIST))));
    }

    @BuildStep
    void validate(
            LimitedMethodsBuildItem found,
            BeanDiscoveryFinishedBuildItem discovered,
            Capabilities capabilities,
            BuildProducer<ValidationErrorBuildItem> failures) {
        Set<DotName> beans = discovered.beanStream().classBeans().stream()
                .map(BeanInfo::getBeanClass)
                .collect(Collectors.toSet());
        boolean restReadsArguments = capabilities.isPresent(Capability.RESTEASY_REACTIVE);
        boolean rest = restReadsArguments || capabilities.isPresent(Capability.RESTEASY);
        Predicate<FoundMethod> takesEffect = limited -> limited.isStatic()
                || limited.isRestClient()
                || beans.contains(limited.type().name())
                || (rest
                        && limited.spec().endpoint()
                        && !Modifier.isAbstract(limited.type().flags())
                        && (restReadsArguments || !limited.needsArguments()));
        List<String> errors = new ArrayList<>(found.errors);
        for (AnnotationTarget target : found.mustApply) {
            if (found.methods.stream().filter(takesEffect).noneMatch(limited -> hasMethodOf(limited, target))) {
                errors.add(Names.place(target) + ": " + noEffect(found, target));
            }
        }
        if (!errors.isEmpty()) {
            failures.produce(new ValidationErrorBuildItem(new DefinitionException(
                    "@RateLimited is misused in " + errors.size() + " place(s):\n- " + String.join("\n- ", errors))));
        }
    }

    @BuildStep
    ReflectiveClassBuildItem argumentTypes(LimitedMethodsBuildItem found) {
        String[] types = found.methods.stream()
                .flatMap(limited -> limited.spec().annotations().stream())
                .flatMap(annotation -> Stream.of(annotation.keyFrom(), annotation.costFrom()))
                .filter(Objects::nonNull)
                .flatMap(path -> path.members().stream())
                .map(MethodSpec.Accessor::declaringClass)
                .distinct()
                .toArray(String[]::new);
        return ReflectiveClassBuildItem.builder(types).methods().fields().build();
    }

    /** An annotation that nearer ones replace everywhere is left alone: that is a choice, and it has had its warning. */
    private static boolean hasMethodOf(FoundMethod limited, AnnotationTarget target) {
        return limited.source().equals(target)
                || limited.member().declarations().stream()
                        .anyMatch(method ->
                                method.equals(target) || method.declaringClass().equals(target));
    }

    private static String noEffect(LimitedMethodsBuildItem found, AnnotationTarget target) {
        if (found.methods.stream().noneMatch(limited -> hasMethodOf(limited, target))) {
            return "the class has no method to limit";
        }
        return "no CDI bean has this, so it would never be limited. Give the class a scope such as @ApplicationScoped;"
                + " an interface needs a bean that implements it, or @RegisterRestClient";
    }
}
