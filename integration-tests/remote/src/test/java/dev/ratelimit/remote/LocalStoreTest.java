package dev.ratelimit.remote;

import dev.ratelimit.runtime.engine.Stores;
import java.util.Map;

class LocalStoreTest extends StoreContract {
    @Override
    void startNodes() {
        nodes.add(Map.of(), Stores::local);
    }
}
