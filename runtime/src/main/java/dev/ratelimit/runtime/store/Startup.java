package dev.ratelimit.runtime.store;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** For a {@code try} block that starts several things. Unless it gets to {@link #done}, they are closed again, the last one first. */
public final class Startup implements AutoCloseable {

    private final Deque<Runnable> closers = new ArrayDeque<>();

    public <T> T add(T started, Consumer<T> close) {
        closers.push(() -> close.accept(started));
        return started;
    }

    public <T> T done(T result) {
        closers.clear();
        return result;
    }

    @Override
    public void close() {
        if (!closers.isEmpty()) {
            try {
                closers.pop().run();
            } finally {
                close();
            }
        }
    }
}
