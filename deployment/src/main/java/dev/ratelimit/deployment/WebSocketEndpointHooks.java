package dev.ratelimit.deployment;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Makes Quarkus's {@code WebSocketEndpointBase} use a {@code ConnectionHook}. Quarkus has no supported way to wrap a callback.
 * The changes, as Java:
 *
 * <pre>
 * constructor    hook = ConnectionHook.of(this, connection, connection.webSocket());
 * onOpen, ...    execute(..., hook.callback(this::doOnOpen, "OnOpen"), ...)
 * doErrorExecute action = hook.callback(action, "OnError");
 * multiText, ... hook.stream(multi...recoverWithMulti(...)).subscribe()...
 * </pre>
 */
final class WebSocketEndpointHooks extends ClassVisitor {
    static final String ENDPOINT = "io/quarkus/websockets/next/runtime/WebSocketEndpointBase";

    private static final String CONNECTION = "io/quarkus/websockets/next/runtime/WebSocketConnectionBase";
    private static final String HOOK = "dev/ratelimit/runtime/entry/websockets/ConnectionHook";
    private static final String HOOK_TYPE = "L" + HOOK + ";";
    private static final String FIELD = "rateLimitHook";
    private static final String FUNCTION = "Ljava/util/function/Function;";
    private static final String MULTI = "Lio/smallrye/mutiny/Multi;";
    private static final String SOCKET = "Lio/vertx/core/http/WebSocketBase;";
    private static final int ERROR_ACTION_PARAMETER = 3;

    private static final Set<String> CALLBACKS =
            Set.of("onOpen", "onTextMessage", "onBinaryMessage", "onPingMessage", "onPongMessage", "onClose");

    private final Set<String> unchanged = new TreeSet<>(CALLBACKS);

    WebSocketEndpointHooks(ClassVisitor next) {
        super(Opcodes.ASM9, next);
        unchanged.addAll(List.of("<init>", "doErrorExecute", "multiText", "multiBinary"));
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
        MethodVisitor next = super.visitMethod(access, name, type, signature, thrown);
        return unchanged.contains(name) ? new EndpointMethodVisitor(name, next) : next;
    }

    @Override
    public void visitEnd() {
        if (!unchanged.isEmpty()) {
            throw new IllegalStateException("Quarkus hook: " + unchanged + " of " + ENDPOINT + " no longer fit");
        }
        visitField(Opcodes.ACC_PRIVATE | Opcodes.ACC_FINAL, FIELD, HOOK_TYPE, null, null)
                .visitEnd();
        super.visitEnd();
    }

    private final class EndpointMethodVisitor extends MethodVisitor {
        private final String method;

        EndpointMethodVisitor(String method, MethodVisitor next) {
            super(Opcodes.ASM9, next);
            this.method = method;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            if (method.equals("doErrorExecute")) {
                mv.visitVarInsn(Opcodes.ALOAD, ERROR_ACTION_PARAMETER);
                wrapCallback("OnError");
                mv.visitVarInsn(Opcodes.ASTORE, ERROR_ACTION_PARAMETER);
            }
        }

        @Override
        public void visitInsn(int opcode) {
            if (method.equals("<init>") && opcode == Opcodes.RETURN) {
                mv.visitVarInsn(Opcodes.ALOAD, 0);
                mv.visitInsn(Opcodes.DUP);
                mv.visitVarInsn(Opcodes.ALOAD, 1);
                mv.visitInsn(Opcodes.DUP);
                mv.visitMethodInsn(Opcodes.INVOKEVIRTUAL, CONNECTION, "webSocket", "()" + SOCKET, false);
                mv.visitMethodInsn(
                        Opcodes.INVOKESTATIC,
                        HOOK,
                        "of",
                        "(Lio/quarkus/websockets/next/runtime/WebSocketEndpoint;Lio/quarkus/websockets/next/Connection;"
                                + SOCKET + ")" + HOOK_TYPE,
                        false);
                mv.visitFieldInsn(Opcodes.PUTFIELD, ENDPOINT, FIELD, HOOK_TYPE);
                unchanged.remove(method);
            }
            super.visitInsn(opcode);
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
            if (CALLBACKS.contains(method) && descriptor.endsWith(FUNCTION)) {
                wrapCallback("O" + method.substring(1));
            }
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
            if (name.equals("recoverWithMulti")) {
                putHookBelowTop();
                callHook("stream", "(" + MULTI + ")" + MULTI);
            }
        }

        private void wrapCallback(String annotation) {
            putHookBelowTop();
            mv.visitLdcInsn(annotation);
            callHook("callback", "(" + FUNCTION + "Ljava/lang/String;)" + FUNCTION);
        }

        private void putHookBelowTop() {
            mv.visitVarInsn(Opcodes.ALOAD, 0);
            mv.visitFieldInsn(Opcodes.GETFIELD, ENDPOINT, FIELD, HOOK_TYPE);
            mv.visitInsn(Opcodes.SWAP);
        }

        private void callHook(String name, String descriptor) {
            mv.visitMethodInsn(Opcodes.INVOKEVIRTUAL, HOOK, name, descriptor, false);
            unchanged.remove(method);
        }
    }
}
