package dev.ratelimit.deployment;

import dev.ratelimit.runtime.entry.MethodSpec;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.GeneratorAdapter;

/**
 * Makes sub-resource locators report the parameters that they take as a number or another type, so that a key of the sub-resource can be
 * that value. Neither REST implementation keeps a locator's arguments, and a locator need not be a bean's method.
 */
class LocatorProcessor {

    private static final String HTTP_CALLS = "dev/ratelimit/runtime/http/HttpCalls";

    @BuildStep
    void report(
            Capabilities capabilities,
            LimitedMethodsBuildItem found,
            CombinedIndexBuildItem index,
            BuildProducer<BytecodeTransformerBuildItem> transformers) {
        if (found.methods.isEmpty()
                || !(capabilities.isPresent(Capability.RESTEASY_REACTIVE)
                        || capabilities.isPresent(Capability.RESTEASY))) {
            return;
        }
        IndexView known = index.getIndex();
        ArgumentPaths paths = new ArgumentPaths(index.getComputingIndex());
        Map<MethodInfo, Map<String, MethodSpec.Path>> locators = new HashMap<>();
        known.getAnnotations(Names.PATH).stream()
                .map(AnnotationInstance::target)
                .filter(target -> target instanceof MethodInfo method && Names.isLocator(method, known))
                .map(target -> target.asMethod().declaringClass())
                .flatMap(type -> Stream.of(
                        List.of(type),
                        known.getAllKnownSubclasses(type.name()),
                        known.getAllKnownImplementations(type.name())))
                .flatMap(Collection::stream)
                .distinct()
                .flatMap(type -> Hierarchy.of(type, index.getComputingIndex()).members().stream())
                .filter(member -> !Modifier.isAbstract(member.method().flags())
                        && member.declarations().stream().anyMatch(method -> Names.isLocator(method, known)))
                .forEach(member -> locators.put(member.method(), paths.converted(member)));
        locators.forEach((method, converted) -> {
            if (!converted.isEmpty()) {
                transformers.produce(new BytecodeTransformerBuildItem(
                        method.declaringClass().name().toString(),
                        (name, next) -> new Reporter(next, method, converted)));
            }
        });
    }

    /** Begins the method with {@code HttpCalls.locatorGot(source, argument)} for each such parameter. */
    private static final class Reporter extends ClassVisitor {

        private final MethodInfo locator;
        private final Map<String, MethodSpec.Path> converted;

        Reporter(ClassVisitor next, MethodInfo locator, Map<String, MethodSpec.Path> converted) {
            super(Opcodes.ASM9, next);
            this.locator = locator;
            this.converted = converted;
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, name, type, signature, thrown);
            if (!name.equals(locator.name()) || !type.equals(locator.descriptor())) {
                return next;
            }
            return new GeneratorAdapter(api, next, access, name, type) {
                @Override
                public void visitCode() {
                    super.visitCode();
                    converted.forEach((source, path) -> {
                        push(source);
                        loadArg(path.parameter());
                        valueOf(getArgumentTypes()[path.parameter()]);
                        visitMethodInsn(
                                Opcodes.INVOKESTATIC,
                                HTTP_CALLS,
                                "locatorGot",
                                "(Ljava/lang/String;Ljava/lang/Object;)V",
                                false);
                    });
                }
            };
        }
    }
}
