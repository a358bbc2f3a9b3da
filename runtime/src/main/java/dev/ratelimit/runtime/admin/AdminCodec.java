package dev.ratelimit.runtime.admin;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The bytes of changes and reports, which docs/internals/formats.md describes. */
final class AdminCodec {
    private static final int EMPTY_REPORT_BYTES = 2 * Long.BYTES + Integer.BYTES;

    private interface Writer<T> {
        void write(DataOutputStream out, T item) throws IOException;
    }

    private interface Reader<T> {
        T read(DataInputStream in) throws IOException;
    }

    private AdminCodec() {}

    static byte[] encode(List<StoredChange> changes) {
        return write(changes, (out, change) -> {
            out.writeUTF(change.target().policy());
            out.writeUTF(change.target().property());
            out.writeUTF(change.target().callerId());
            out.writeUTF(change.caller());
            out.writeUTF(change.value());
            out.writeUTF(change.before());
            out.writeUTF(change.configured());
            out.writeUTF(change.by());
            out.writeLong(change.atNanos());
            out.writeLong(change.untilNanos());
            if (change.salt() != 0 || !change.stack().isEmpty()) {
                out.writeBoolean(change.partial());
                writeBytes(out, encode(change.stack()));
                out.writeLong(change.salt());
            }
        });
    }

    static List<StoredChange> changes(byte[] bytes) {
        return read(
                bytes,
                in -> new StoredChange(
                        new StoredChange.Target(in.readUTF(), in.readUTF(), in.readUTF()),
                        in.readUTF(),
                        in.readUTF(),
                        in.readUTF(),
                        in.readUTF(),
                        in.readUTF(),
                        in.readLong(),
                        in.readLong(),
                        in.available() > 0 && in.readBoolean(),
                        in.available() > 0 ? changes(readBytes(in)) : List.of(),
                        in.available() >= Long.BYTES ? in.readLong() : 0));
    }

    static byte[] encodeReport(List<PolicyCalls> policies) {
        return write(policies, (out, policy) -> {
            out.writeUTF(policy.policy());
            out.writeLong(policy.admitted());
            out.writeLong(policy.refused());
            writeBytes(out, write(policy.busiest(), AdminCodec::writeCaller));
        });
    }

    static List<PolicyCalls> report(byte[] bytes) {
        return read(
                bytes,
                in -> new PolicyCalls(
                        in.readUTF(), in.readLong(), in.readLong(), read(readBytes(in), AdminCodec::readCaller)));
    }

    /** To follow a report. An earlier release takes it for that of a policy without a name. */
    static byte[] encodeHistory(NodeHistory history) {
        return write(List.of(history), (out, node) -> {
            out.writeUTF("");
            out.write(new byte[EMPTY_REPORT_BYTES]);
            out.writeUTF(node.host());
            out.writeLong(node.firstSlot());
            writeCounts(out, node.nodes());
            writeBytes(out, write(List.copyOf(node.byPolicy().entrySet()), (item, policy) -> {
                item.writeUTF(policy.getKey());
                writeCounts(item, policy.getValue().admitted());
                writeCounts(item, policy.getValue().refused());
            }));
        });
    }

    /** Empty if the report has none. */
    static Optional<NodeHistory> history(byte[] report) {
        return read(report, in -> in.readUTF().isEmpty() ? Optional.of(readHistory(in)) : Optional.<NodeHistory>empty())
                .stream()
                .flatMap(Optional::stream)
                .findAny();
    }

    private static NodeHistory readHistory(DataInputStream in) throws IOException {
        in.skipNBytes(EMPTY_REPORT_BYTES);
        return new NodeHistory(
                in.readUTF(),
                in.readLong(),
                readCounts(in),
                read(
                                readBytes(in),
                                item -> Map.entry(
                                        item.readUTF(), new NodeHistory.Calls(readCounts(item), readCounts(item))))
                        .stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    private static void writeCounts(DataOutputStream out, List<Integer> counts) throws IOException {
        out.writeInt(counts.size());
        for (int count : counts) {
            out.writeInt(count);
        }
    }

    private static List<Integer> readCounts(DataInputStream in) throws IOException {
        List<Integer> counts = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            counts.add(in.readInt());
        }
        return counts;
    }

    private static void writeCaller(DataOutputStream out, CallerCalls caller) throws IOException {
        out.writeUTF(caller.id());
        out.writeUTF(caller.caller());
        out.writeUTF(caller.planLimit());
        out.writeLong(caller.calls());
        out.writeLong(caller.refused());
        if (!caller.plan().isEmpty()) {
            out.writeUTF(caller.plan());
        }
    }

    private static CallerCalls readCaller(DataInputStream in) throws IOException {
        return new CallerCalls(
                in.readUTF(),
                in.readUTF(),
                in.readUTF(),
                in.readLong(),
                in.readLong(),
                in.available() > 0 ? in.readUTF() : "");
    }

    /** Each item has its length in front, so that a later release can append fields. */
    private static <T> byte[] write(List<T> items, Writer<T> writer) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        try {
            for (T item : items) {
                ByteArrayOutputStream one = new ByteArrayOutputStream();
                writer.write(new DataOutputStream(one), item);
                writeBytes(new DataOutputStream(all), one.toByteArray());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return all.toByteArray();
    }

    private static <T> List<T> read(byte[] bytes, Reader<T> reader) {
        List<T> items = new ArrayList<>();
        try {
            for (DataInputStream all = input(bytes); all.available() > 0; ) {
                items.add(reader.read(input(readBytes(all))));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return items;
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private static byte[] readBytes(DataInputStream in) throws IOException {
        return in.readNBytes(in.readInt());
    }

    private static DataInputStream input(byte[] bytes) {
        return new DataInputStream(new ByteArrayInputStream(bytes));
    }
}
