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

/**
 * States that travel as one command. Each owner merges them into its own copies, and a repeat changes nothing.
 *
 * @param ownResults whether this node has just worked them out from its copies, which they therefore replace. It is not sent
 */
record RestoreBatch(Map<BucketKey, StoredState> states, boolean ownResults)
        implements Function<ReadWriteEntryView<BucketKey, StoredState>, Boolean> {

    static RestoreBatch of(List<SavedBucket> buckets) {
        Map<BucketKey, StoredState> states = new LinkedHashMap<>();
        for (SavedBucket bucket : buckets) {
            states.merge(bucket.key(), StoredState.of(bucket.state(), bucket.drained()), StoredState::merge);
        }
        return new RestoreBatch(states, false);
    }

    static RestoreBatch of(byte[] bytes) {
        return new RestoreBatch(Codec.decodeBatch(bytes, StoredState::new), false);
    }

    byte[] toBytes() {
        return Codec.encodeBatch(states, StoredState::bytes);
    }

    @Override
    public Boolean apply(ReadWriteEntryView<BucketKey, StoredState> entry) {
        StoredState saved = requireNonNull(states.get(entry.key()));
        entry.set(
                ownResults ? saved : entry.find().map(held -> held.merge(saved)).orElse(saved));
        return true;
    }
}
