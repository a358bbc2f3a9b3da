package dev.ratelimit.runtime.gate;

/** Is told of each refusal, on whichever thread made it. It must be quick. */
public interface Watcher {

    Watcher NONE = new Watcher() {};

    /** Shadow refusals too. */
    default void refused(Denial denial) {}
}
