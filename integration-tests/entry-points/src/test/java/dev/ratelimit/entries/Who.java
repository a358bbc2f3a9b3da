package dev.ratelimit.entries;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A caller that no other test uses, as the headers that it sends. */
record Who(Map<String, String> headers) {
    private static final AtomicInteger COUNT = new AtomicInteger();

    /** All users have the same address. */
    static Who user() {
        return withPassword(AnyUser.PASSWORD);
    }

    static Who withPassword(String password) {
        byte[] login = (name() + ":" + password).getBytes(StandardCharsets.UTF_8);
        return new Who(Map.of("Authorization", "Basic " + Base64.getEncoder().encodeToString(login)));
    }

    /** The nodes trust the tests as their proxy. */
    static Who anonymous() {
        int number = COUNT.incrementAndGet();
        return new Who(Map.of("X-Forwarded-For", "10.0." + number / 256 + "." + number % 256));
    }

    static Who withApiKey() {
        return new Who(Map.of("X-Api-Key", name()));
    }

    static String name() {
        return "name" + COUNT.incrementAndGet();
    }
}
