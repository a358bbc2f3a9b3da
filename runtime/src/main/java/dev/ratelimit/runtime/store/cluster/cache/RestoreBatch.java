package dev.ratelimit.runtime.store.cluster.cache;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.codec.Codec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.infinispan.functional.EntryView.ReadWriteEntryView;

/** Saved states that travel as one command. Each owner merges them into its own copies, and a repeat changes nothing. */
record RestoreBatch(Map<BucketKey, StoredState> states)
        implements Function<ReadWriteEntryView<BucketKey, StoredState>, Boolean> {

    static RestoreBatch of(List<SavedBucket> buckets) {
        Map<BucketKey, StoredState> states = new LinkedHashMap<>();
        for (SavedBucket bucket : buckets) {
            states.merge(bucket.key(), StoredState.of(bucket.state(), bucket.drained()), StoredState::merge);
        }
        return new RestoreBatch(states);
    }

    static RestoreBatch of(byte[] bytes) {
        return new RestoreBatch(Codec.decodeBatch(bytes, StoredState::new));
    }

    byte[] toBytes() {
        return Codec.encodeBatch(states, StoredState::bytes);
    }

    @Override
    public Boolean apply(ReadWriteEntryView<BucketKey, StoredState> entry) {
        StoredState saved = requireNonNull(states.get(entry.key()));
        entry.set(entry.find().map(held -> held.merge(saved)).orElse(saved));
        return true;
    }
}
