package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.policy.Billing;
import dev.ratelimit.runtime.policy.Plans;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads and checks the properties of a policy that need a calendar quota. */
final class BillingReader {
    private BillingReader() {}

    static Billing read(Section policy, Plans plans) {
        // A bean may answer with any limits.
        boolean callersHaveQuota = plans.asksBean()
                || mayHaveQuota(policy.property("per-key"))
                || plans.allLimits().anyMatch(Limits::hasQuota);
        boolean hasQuota = callersHaveQuota || mayHaveQuota(policy.property("global"));
        return new Billing(
                needingQuota(policy, "renews-from", callersHaveQuota)
                        .optional(BillingReader::claim)
                        .orElse(null),
                needingQuota(policy, "notify-at", hasQuota).list(BillingReader::percent).stream()
                        .distinct()
                        .sorted()
                        .toList(),
                needingQuota(policy, "refund-on", hasQuota).list(BillingReader::statuses).stream()
                        .flatMap(List::stream)
                        .collect(Collectors.toUnmodifiableSet()));
    }

    /** A limit that cannot be read has its own message. */
    private static boolean mayHaveQuota(Property limit) {
        return limit.isWritten() && limit.limit().map(Limits::hasQuota).orElse(true);
    }

    private static Property needingQuota(Section policy, String name, boolean hasQuota) {
        Property property = policy.property(name);
        if (property.isSet() && !hasQuota) {
            property.reject("This needs a calendar quota. Add one to "
                    + policy.property("per-key").name() + ", such as 10000 per calendar month, or remove this.");
        }
        return property;
    }

    private static String claim(String text) {
        Tagged tagged = Tagged.of(text);
        if (!tagged.tag().equalsIgnoreCase("claim")) {
            throw new IllegalArgumentException(
                    "Write claim:<name>. For a date from your database, use Plan.renewingFrom in a PlanResolver.");
        }
        return tagged.requireName();
    }

    private static int percent(String text) {
        // Without the sign, 1 could be the whole quota.
        if (!text.matches("[1-9][0-9]{0,2}\\h?%|[2-9]|[1-9][0-9]{1,2}")) {
            throw new IllegalArgumentException("Write whole percentages from 1% to 999%, such as 80%, 100%.");
        }
        return Integer.parseInt(text.replaceAll("[^0-9]", ""));
    }

    private static List<Integer> statuses(String text) {
        if (!text.matches("(?i)[1-5](?:xx|[0-9]{2})")) {
            throw new IllegalArgumentException("Write statuses or their classes, such as 5xx, 404.");
        }
        return IntStream.rangeClosed(
                        Integer.parseInt(text.replaceAll("(?i)x", "0")),
                        Integer.parseInt(text.replaceAll("(?i)x", "9")))
                .boxed()
                .toList();
    }
}
