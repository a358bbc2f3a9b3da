package dev.ratelimit.runtime.store.codec;

import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.Board.Topic;
import jakarta.ws.rs.POST;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a cluster's {@link Board}, which docs/internals/formats.md describes. The three topics of administration travel in one
 * kind of question and one kind of answer.
 *
 * @param own gives this node's value for a topic
 */
public record BoardCodec(Function<Topic, byte[]> own) {

    private static final byte[] NONE = {};
    private static final long POST = 0;
    private static final long READ = 1;

    public byte[] post(Topic topic, byte[] value) {
        return switch (topic) {
            case CHANGES -> admin(MessageKinds.ADMIN_ANSWER, POST, value, NONE);
            case DIGEST -> admin(MessageKinds.ADMIN_QUESTION, POST, NONE, NONE);
            case REPORT -> throw new IllegalArgumentException("A report is only read");
            case REGULARS -> plain(MessageKinds.REGULARS, value);
            case WALL_CLOCK -> plain(MessageKinds.WALL_CLOCK_VOTE, value);
            case STOPPING -> plain(MessageKinds.STOPPING, value);
            case LOADING -> plain(MessageKinds.LOADING, value);
        };
    }

    public byte[] question(Topic topic) {
        return switch (topic) {
            case CHANGES, DIGEST, REPORT -> admin(MessageKinds.ADMIN_QUESTION, READ, NONE, NONE);
            case REGULARS -> plain(MessageKinds.REGULARS_QUESTION, NONE);
            case STOPPING -> plain(MessageKinds.STOPPING_QUESTION, NONE);
            case LOADING -> plain(MessageKinds.LOADING_QUESTION, NONE);
            case WALL_CLOCK -> throw new IllegalArgumentException("A vote is only posted");
        };
    }

    /** Passes on the values in a message, and returns the answer that it asks for, if any. It ignores other features' messages. */
    public byte @Nullable [] read(byte[] message, BiConsumer<Topic, byte[]> values) {
        ByteBuffer in = ByteBuffer.wrap(message);
        byte kind = in.get();
        switch (kind) {
            case MessageKinds.REGULARS -> values.accept(Topic.REGULARS, bytes(in, in.remaining()));
            case MessageKinds.WALL_CLOCK_VOTE -> values.accept(Topic.WALL_CLOCK, bytes(in, in.remaining()));
            case MessageKinds.STOPPING -> values.accept(Topic.STOPPING, bytes(in, in.remaining()));
            case MessageKinds.LOADING -> values.accept(Topic.LOADING, bytes(in, in.remaining()));
            case MessageKinds.LOADING_QUESTION -> {
                return post(Topic.LOADING, own.apply(Topic.LOADING));
            }
            case MessageKinds.STOPPING_QUESTION -> {
                return post(Topic.STOPPING, own.apply(Topic.STOPPING));
            }
            case MessageKinds.REGULARS_QUESTION -> {
                return post(Topic.REGULARS, own.apply(Topic.REGULARS));
            }
            case MessageKinds.ADMIN_QUESTION, MessageKinds.ADMIN_ANSWER -> {
                return readAdmin(kind, in, values);
            }
            default -> {}
        }
        return null;
    }

    private byte @Nullable [] readAdmin(byte kind, ByteBuffer in, BiConsumer<Topic, byte[]> values) {
        long id = in.getLong();
        byte[] digest = bytes(in, Long.BYTES);
        byte[] changes = bytes(in, in.getInt());
        boolean answersRead = kind == MessageKinds.ADMIN_ANSWER && id != POST;
        if (changes.length > 0 || answersRead) {
            values.accept(Topic.CHANGES, changes);
        }
        if (answersRead) {
            values.accept(Topic.DIGEST, digest);
            values.accept(Topic.REPORT, bytes(in, in.getInt()));
        }
        boolean differs = !Arrays.equals(digest, digest());
        if (kind == MessageKinds.ADMIN_ANSWER || (id == POST && !differs)) {
            return null;
        }
        return admin(
                MessageKinds.ADMIN_ANSWER,
                id,
                differs ? own.apply(Topic.CHANGES) : NONE,
                id == POST ? NONE : own.apply(Topic.REPORT));
    }

    private byte[] admin(byte kind, long id, byte[] changes, byte[] report) {
        return ByteBuffer.allocate(1 + 2 * Long.BYTES + 2 * Integer.BYTES + changes.length + report.length)
                .put(kind)
                .putLong(id)
                .put(digest())
                .putInt(changes.length)
                .put(changes)
                .putInt(report.length)
                .put(report)
                .array();
    }

    /** Zero before this node has subscribed. */
    private byte[] digest() {
        return Arrays.copyOf(own.apply(Topic.DIGEST), Long.BYTES);
    }

    private static byte[] plain(byte kind, byte[] value) {
        return ByteBuffer.allocate(1 + value.length).put(kind).put(value).array();
    }

    private static byte[] bytes(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
