package dev.ratelimit.harness;

/**
 * A request and its answer. The limiter decided at some time between the two stamps, which are {@link System#nanoTime}.
 *
 * @param status 0 if no answer came, and then the body says why
 */
public record Call(Request request, long sentNanos, long answeredNanos, int status, String body) {

    public boolean admitted() {
        return status == 200;
    }

    public boolean refused() {
        return status == 429;
    }
}
