package dev.ratelimit.runtime.store.codec;

/**
 * The first byte of each message between the nodes of a cluster. Every receiver gets every message, so no two features may use one number.
 * docs/internals/formats.md describes the rest of each message.
 */
public final class MessageKinds {
    public static final byte SHARE_HELLO = 1;
    public static final byte SHARE_HELLO_REPLY = 2;
    public static final byte SHARE_RECALL = 3;
    public static final byte SHARE_RECALL_REPLY = 4;
    public static final byte ADMIN_QUESTION = 5;
    public static final byte ADMIN_ANSWER = 6;
    public static final byte WALL_CLOCK_VOTE = 7;
    public static final byte REGULARS = 8;
    public static final byte REGULARS_QUESTION = 9;
    public static final byte STOPPING = 10;
    public static final byte STOPPING_QUESTION = 11;
    public static final byte LOADING = 12;
    public static final byte LOADING_QUESTION = 13;

    private MessageKinds() {}
}
