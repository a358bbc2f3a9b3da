package dev.ratelimit.runtime.config;

/**
 * One name and value from a configuration source.
 *
 * @param label the name as the user wrote it, which may be that of an environment variable
 * @param index the place in a list, or {@link #NOT_INDEXED}
 * @param value as written, if it is not {@code expanded}
 * @param expanded false if an expression in the value has no value
 * @param rank the entry with the higher rank overrides the other
 */
record ConfigEntry(String label, int index, String value, boolean expanded, long rank) {

    static final int NOT_INDEXED = -1;

    @Override
    public String toString() {
        return Problems.shortened(label) + "=" + Problems.shortened(value);
    }
}
