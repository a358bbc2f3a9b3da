package dev.ratelimit.runtime.store;

/** What saving to a file needs of the changes that operators have made. */
public interface SavableChanges {
    byte[] savedChanges();

    /** Merges saved changes into this node's, after adding {@code shiftNanos} to their times. */
    void restoreChanges(byte[] saved, long shiftNanos);
}
