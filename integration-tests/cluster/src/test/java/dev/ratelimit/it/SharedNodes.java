package dev.ratelimit.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Node;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Hands tests the {@link Nodes}, started once for the whole run. Fails any test during which a node logs a warning, such as
 * that of a blocked event loop, an error or a stack trace.
 */
final class SharedNodes implements ParameterResolver, BeforeEachCallback, AfterEachCallback {

    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(SharedNodes.class);
    private static final String FAILURE = "failure";

    private final Map<Node, Integer> logLengths = new HashMap<>();

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Nodes.class;
    }

    @Override
    public Nodes resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return nodes(context);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        nodes(context).all().forEach(node -> logLengths.put(node, node.log().length()));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        logLengths.forEach((node, before) -> assertThat(node.log().substring(before))
                .as("the log of %s", node)
                .doesNotContain(" WARN ", " ERROR ", "\tat "));
    }

    private static Nodes nodes(ExtensionContext context) {
        ExtensionContext.Store store = context.getRoot().getStore(NAMESPACE);
        // A cluster that would not form is not waited for again by every test.
        RuntimeException earlier = store.get(FAILURE, RuntimeException.class);
        if (earlier != null) {
            throw new IllegalStateException("The nodes did not start", earlier);
        }
        try {
            return store.computeIfAbsent(Nodes.class, key -> start(), Nodes.class);
        } catch (RuntimeException e) {
            store.put(FAILURE, e);
            throw e;
        }
    }

    private static Nodes start() {
        try {
            return new Nodes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
