package dev.ratelimit.deployment;

import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Makes reactive routes go through {@code RouteHook}. Quarkus has no supported way to wrap a route's handler. */
class RoutesProcessor {
    private static final String HANDLER = "io/quarkus/vertx/web/runtime/RouteHandler";
    private static final String HOOK = "dev/ratelimit/runtime/entry/routes/RouteHook";

    @BuildStep
    void hook(Capabilities capabilities, BuildProducer<BytecodeTransformerBuildItem> transformers) {
        if (capabilities.isPresent(Capability.REACTIVE_ROUTES)) {
            transformers.produce(new BytecodeTransformerBuildItem(
                    HANDLER.replace('/', '.'), (name, next) -> new RouteHandlerVisitor(next)));
        }
    }

    /** Replaces {@code invoke(context)} with {@code RouteHook.invoke(this, context)}. */
    private static final class RouteHandlerVisitor extends ClassVisitor {
        private boolean added;

        RouteHandlerVisitor(ClassVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public MethodVisitor visitMethod(int access, String method, String type, String signature, String[] thrown) {
            return new MethodVisitor(api, super.visitMethod(access, method, type, signature, thrown)) {
                @Override
                public void visitMethodInsn(
                        int opcode, String owner, String name, String descriptor, boolean isInterface) {
                    if (owner.equals(HANDLER) && name.equals("invoke")) {
                        super.visitMethodInsn(
                                Opcodes.INVOKESTATIC,
                                HOOK,
                                name,
                                "(L" + HANDLER + ";" + descriptor.substring(1),
                                false);
                        added = true;
                    } else {
                        super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
                    }
                }
            };
        }

        @Override
        public void visitEnd() {
            if (!added) {
                throw new IllegalStateException("Quarkus hook: " + HANDLER + " no longer calls invoke()");
            }
            super.visitEnd();
        }
    }
}
