package dev.ratelimit.entries;

/**
 * What a client got, whatever its protocol.
 *
 * @param text what the method returned, or the protocol's code for the error
 * @param retryAfterSeconds 0 if the answer has no wait
 */
record Answer(String text, long retryAfterSeconds) {
    Answer(String text) {
        this(text, 0);
    }
}
