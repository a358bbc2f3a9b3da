package dev.ratelimit.runtime.store.codec;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Sequences of numbers, seven bits to a byte with the lowest first, as Protocol Buffers writes them. */
final class Varints {

    private Varints() {}

    static final class Out {
        private byte[] bytes = new byte[64];
        private int size;

        Out put(long value) {
            if (size + 10 > bytes.length) {
                bytes = Arrays.copyOf(bytes, 2 * bytes.length);
            }
            for (; (value & ~0x7FL) != 0; value >>>= 7) {
                bytes[size++] = (byte) (value | 0x80);
            }
            bytes[size++] = (byte) value;
            return this;
        }

        Out put(String text) {
            put(text.length());
            text.chars().forEach(this::put);
            return this;
        }

        byte[] toBytes() {
            return Arrays.copyOf(bytes, size);
        }
    }

    static final class In {
        private final byte[] bytes;
        private int position;

        In(byte[] bytes) {
            this.bytes = bytes;
        }

        boolean hasNext() {
            return position < bytes.length;
        }

        long next() {
            long value = 0;
            for (int shift = 0; shift < Long.SIZE && position < bytes.length; shift += 7) {
                byte next = bytes[position++];
                value |= (next & 0x7FL) << shift;
                if (next >= 0) {
                    return value;
                }
            }
            throw new FormatException("Rate limit data is cut short or damaged");
        }

        String text() {
            return String.join("", list(() -> Character.toString((char) next())));
        }

        /** A count, then that many elements. */
        <T> List<T> list(Supplier<T> element) {
            long count = next();
            if (count <= 1) {
                return count == 1 ? List.of(element.get()) : List.of();
            }
            List<T> list = new ArrayList<>();
            for (long i = 0; i < count; i++) {
                list.add(element.get());
            }
            return list;
        }
    }
}
