package dev.ratelimit.entries;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A caller that no other test uses, as the headers that it sends. */
record Who(Map<String, String> headers) {
    private static final AtomicInteger COUNT = new AtomicInteger();

    /** All users have the same address. */
    static Who user() {
        return new Who(Map.of()).withPassword(AnyUser.PASSWORD);
    }

    /** The same address, with the login of a new user. */
    Who withPassword(String password) {
        byte[] login = (name() + ":" + password).getBytes(StandardCharsets.UTF_8);
        Map<String, String> more = new HashMap<>(headers);
        more.put("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
        return new Who(more);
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
