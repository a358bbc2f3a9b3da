package dev.ratelimit.deployment;

import io.quarkus.builder.item.SimpleBuildItem;
import java.util.List;
import org.jboss.jandex.AnnotationTarget;

/** The annotated methods of the application, and what is wrong with them. */
final class LimitedMethodsBuildItem extends SimpleBuildItem {

    final List<FoundMethod> methods;
    /** The annotated classes and methods, each of which has to limit something. */
    final List<AnnotationTarget> mustApply;

    final List<String> errors;
    final List<String> warnings;

    LimitedMethodsBuildItem(
            List<FoundMethod> methods, List<AnnotationTarget> mustApply, List<String> errors, List<String> warnings) {
        this.methods = methods;
        this.mustApply = mustApply;
        this.errors = errors;
        this.warnings = warnings;
    }
}
