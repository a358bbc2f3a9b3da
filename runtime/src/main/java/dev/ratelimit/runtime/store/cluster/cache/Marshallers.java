package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.codec.Codec;
import java.io.IOException;
import java.util.function.Function;
import org.infinispan.protostream.FileDescriptorSource;
import org.infinispan.protostream.ProtobufTagMarshaller;
import org.infinispan.protostream.SerializationContext;
import org.infinispan.protostream.SerializationContextInitializer;

/** Teaches Infinispan our types. Each is one field of bytes in our own format. */
final class Marshallers implements SerializationContextInitializer {

    private static final String PROTO = """
            syntax = "proto2";
            package dev.ratelimit;
            /** @TypeId(296101) */
            message Key { optional bytes bytes = 1; }
            /** @TypeId(296102) */
            message State { optional bytes bytes = 1; }
            /** @TypeId(296103) */
            message Writes { optional bytes bytes = 1; }
            /** @TypeId(296104) */
            message Met { optional bytes bytes = 1; }
            /** @TypeId(296105) */
            message NextInRing { optional bytes bytes = 1; }
            /** @TypeId(296106) */
            message Restore { optional bytes bytes = 1; }
            """;

    @Override
    public void registerSchema(SerializationContext context) {
        context.registerProtoFiles(FileDescriptorSource.fromString("dev.ratelimit.proto", PROTO));
    }

    @Override
    public void registerMarshallers(SerializationContext context) {
        context.registerMarshaller(new Bytes<>("Key", BucketKey.class, BucketKey::toBytes, BucketKey::of));
        context.registerMarshaller(new Bytes<>("State", StoredState.class, StoredState::bytes, StoredState::new));
        context.registerMarshaller(new Bytes<>(
                "Writes",
                WriteBatch.class,
                batch -> Codec.encode(batch.writes()),
                bytes -> new WriteBatch(Codec.decodeWrites(bytes))));
        context.registerMarshaller(
                new Bytes<>("Met", WriteBatch.Met.class, WriteBatch.Met::toBytes, WriteBatch.Met::of));
        context.registerMarshaller(
                new Bytes<>("NextInRing", NextInRing.class, ring -> new byte[0], bytes -> new NextInRing()));
        context.registerMarshaller(new Bytes<>("Restore", RestoreBatch.class, RestoreBatch::toBytes, RestoreBatch::of));
    }

    private record Bytes<T>(String message, Class<T> type, Function<T, byte[]> encode, Function<byte[], T> decode)
            implements ProtobufTagMarshaller<T> {

        @Override
        public T read(ReadContext context) throws IOException {
            context.getReader().readTag();
            T value = decode.apply(context.getReader().readByteArray());
            context.getReader().readTag();
            return value;
        }

        @Override
        public void write(WriteContext context, T value) throws IOException {
            context.getWriter().writeBytes(1, encode.apply(value));
        }

        @Override
        public Class<T> getJavaClass() {
            return type;
        }

        @Override
        public String getTypeName() {
            return "dev.ratelimit." + message;
        }
    }
}
