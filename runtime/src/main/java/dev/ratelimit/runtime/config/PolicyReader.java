package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.address.AddressRange;
import dev.ratelimit.runtime.policy.Exempt;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.LiveCallers;
import dev.ratelimit.runtime.policy.Mode;
import dev.ratelimit.runtime.policy.Plans;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyNames;
import dev.ratelimit.runtime.policy.QuotaStyle;
import dev.ratelimit.runtime.policy.ShareMode;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.store.codec.KeyDigest;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads and checks one policy. */
record PolicyReader(String name, Section policy) {

    private static final Set<String> METHODS = Set.of(
            "GET",
            "HEAD",
            "POST",
            "PUT",
            "PATCH",
            "DELETE",
            "OPTIONS",
            "TRACE",
            "CONNECT",
            "QUERY",
            "SEARCH",
            "REPORT",
            "PROPFIND",
            "PROPPATCH",
            "MKCOL",
            "COPY",
            "MOVE",
            "LOCK",
            "UNLOCK",
            "PURGE");

    private enum CountMode {
        ALL,
        FAILURES
    }

    private enum OnMissingKey {
        ADDRESS,
        REJECT
    }

    Policy read(int ipv6Prefix, ShareMode localShares) {
        checkName();
        Property perKey = policy.property("per-key");
        Property global = policy.property("global");
        if (!perKey.isWritten() && !global.isWritten()) {
            policy.reject(
                    "per-key",
                    "The policy '" + name + "' has no limit. Set " + perKey.name() + " or " + global.name()
                            + ", or correct the policy's name.");
        }
        Property paths = policy.property("paths").notEmpty("Write a path such as /api/*, or remove the property.");
        boolean countFailures =
                policy.property("count").value(text -> Values.choice(CountMode.class, text)) == CountMode.FAILURES;
        boolean normalizeKey = policy.property("normalize-key").value(Values::bool);
        OnMissingKey onMissingKey =
                policy.property("on-missing-key").value(text -> Values.choice(OnMissingKey.class, text));
        List<KeySource> key = key(paths);
        KeySource first = key.isEmpty() ? new KeySource(KeySource.Kind.USER_OR_IP, "") : key.get(0);
        Plans plans = PlansReader.read(policy, text -> first.clean(text, normalizeKey), ipv6Prefix);
        return new Policy(
                name,
                KeyDigest.global(name),
                perKey.limit().orElse(null),
                global.limit().orElse(null),
                key,
                normalizeKey,
                onMissingKey == OnMissingKey.REJECT,
                plans,
                exempt(),
                paths.list(PathSyntax::check),
                methods(paths),
                countFailures,
                failureStatuses(countFailures),
                lockout(perKey, plans),
                policy.property("time-zone").value(PolicyReader::timeZone),
                reservePercent(global),
                policy.property("known-after").value(Durations::parse),
                fair(global),
                policy.property("mode").value(text -> Values.choice(Mode.class, text)),
                policy.property("status")
                        .optional(text -> Values.integer(text, 400, 599))
                        .orElse(null),
                headers(),
                policy.property("on-store-failure").value(text -> Values.choice(OnStoreFailure.class, text)),
                policy.property("local-shares").optional(Values::shareMode).orElse(localShares),
                BillingReader.read(policy, plans),
                policy.property("follow-upstream").value(Values::bool),
                LiveCallers.NONE);
    }

    private void checkName() {
        if (!PolicyNames.isValid(name)) {
            String cure = EnvNames.flat(name.replaceAll("(?<=[a-z])(?=[A-Z])", "-"));
            policy.reject(
                    "per-key",
                    PolicyNames.RULE + (PolicyNames.isValid(cure) ? " Rename it to " + cure + "." : " Rename it."));
        }
    }

    private List<KeySource> key(Property paths) {
        Property key = policy.property("key").notEmpty("Write a source such as user-or-ip, or remove the property.");
        List<KeySource> sources = key.list(PolicyReader::keySource);
        List<KeySource.Kind> kinds = sources.stream().map(KeySource::kind).toList();
        if (paths.isSet() && (kinds.contains(KeySource.Kind.ARGUMENT) || kinds.contains(KeySource.Kind.PATH))) {
            key.reject(
                    "A policy with paths runs before there are arguments or path parameters. Choose another key, or remove "
                            + paths.name() + " and annotate the method.");
        }
        return sources;
    }

    private static KeySource keySource(String text) {
        Tagged tagged = Tagged.of(text);
        KeySource.Kind kind = Values.constant(KeySource.Kind.class, tagged.tag())
                .orElseThrow(
                        () -> new IllegalArgumentException(
                                text.matches("[0-9].*/.*")
                                        ? "This is a limit, but the property says who the caller is. Did you mean per-key?"
                                        : "This is not a key source. Write user-or-ip, user, ip, basic-user, header:<name>,"
                                                + " query:<name>, cookie:<name>, path:<name>, claim:<name>, argument or bean:<identifier>."));
        return switch (kind) {
            case HEADER ->
                new KeySource(kind, Values.headerName(tagged.requireName()).toLowerCase(Locale.ROOT));
            case PATH -> new KeySource(kind, tagged.requireName().replaceAll("^\\{|}$", ""));
            case QUERY, COOKIE, CLAIM, BEAN -> new KeySource(kind, tagged.requireName());
            case USER_OR_IP, USER, IP, BASIC_USER, ARGUMENT -> {
                if (!tagged.name().isEmpty()) {
                    throw new IllegalArgumentException("This source takes no name. Write just " + tagged.tag()
                            + (kind == KeySource.Kind.ARGUMENT
                                    ? ", and name the parameter in the annotation's keyFrom."
                                    : "."));
                }
                yield new KeySource(kind, "");
            }
        };
    }

    private Exempt exempt() {
        Set<String> roles = new HashSet<>();
        List<AddressRange> ranges = new ArrayList<>();
        policy.property("exempt").list(text -> {
            Tagged tagged = Tagged.of(text);
            if (tagged.tag().equalsIgnoreCase("role")) {
                return roles.add(tagged.requireName());
            }
            if (text.matches("(?i).*[g-z].*") && !text.contains("%")) {
                throw new IllegalArgumentException("This is neither an address nor a role. Write one like 10.0.0.0/8 or"
                        + " role:admin. To exempt a named caller, give it an override with the limit unlimited.");
            }
            return ranges.add(AddressRange.parse(text));
        });
        return new Exempt(List.copyOf(ranges), Set.copyOf(roles));
    }

    private Set<String> methods(Property paths) {
        Property methods = policy.property("methods");
        if (methods.isSet() && !paths.isWritten()) {
            methods.reject("Methods only narrow a policy's paths. Set " + paths.name() + ", or remove this.");
        }
        return Set.copyOf(methods.list(text -> {
            String method = text.toUpperCase(Locale.ROOT);
            if (!METHODS.contains(method)) {
                throw new IllegalArgumentException(
                        "This is not an HTTP method. Write some like GET, POST; or remove the property to match all.");
            }
            return method;
        }));
    }

    private Set<Integer> failureStatuses(boolean countFailures) {
        Property statuses =
                policy.property("failure-statuses").notEmpty("Write some like 401,403, or remove the property.");
        if (statuses.isSet() && !countFailures) {
            statuses.reject("This policy counts all calls. Set "
                    + policy.property("count").name() + "=failures, or remove this.");
        }
        return Set.copyOf(statuses.list(text -> Values.integer(text, 100, 599)));
    }

    /** Zero for none. */
    private Duration lockout(Property perKey, Plans plans) {
        Property lockout = policy.property("lockout").notEmpty("Write a duration such as 15m, or remove the property.");
        Duration duration = lockout.optional(
                        text -> text.equalsIgnoreCase("none") ? Duration.ZERO : Durations.parse(text))
                .orElse(Duration.ZERO);
        if (lockout.isSet() && !perKey.isWritten()) {
            lockout.reject(
                    "A lockout refuses a caller whose own bucket is empty. Set " + perKey.name() + ", or remove this.");
        }
        // One limit that refills sooner is enough, and a bean may answer with any.
        long nanosPerToken = Stream.concat(perKey.limit().stream(), plans.allLimits())
                .filter(Limits::hasBucket)
                .mapToLong(Limits::nanosPerToken)
                .min()
                .orElse(0);
        if (!duration.isZero() && duration.toNanos() < nanosPerToken && !plans.asksBean()) {
            String shortest = roundedUp(Duration.ofNanos(nanosPerToken));
            lockout.reject("An empty bucket takes " + shortest
                    + " to regain a token, so this lockout would end while the caller is still refused. Write "
                    + shortest + " or more, raise the rate, or remove this.");
        }
        return duration;
    }

    private static String roundedUp(Duration duration) {
        long seconds = duration.plusNanos(999_999_999).toSeconds();
        return seconds % 3600 == 0 ? seconds / 3600 + "h" : seconds % 60 == 0 ? seconds / 60 + "m" : seconds + "s";
    }

    private static ZoneId timeZone(String text) {
        String id = ZoneId.getAvailableZoneIds().stream()
                .filter(text.replace(' ', '_')::equalsIgnoreCase)
                .findAny()
                .orElse(text.toUpperCase(Locale.ROOT));
        try {
            return ZoneId.of(id);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "This is not a time zone. Write a region such as Europe/Berlin or America/New_York, UTC, or an offset such as +05:30.",
                    e);
        }
    }

    private int reservePercent(Property global) {
        Property reserve = policy.property("reserve");
        int percent = reserve.value(text -> {
            // Without the sign, 1 could be the whole burst.
            if (!text.matches("[0-9]{1,2}\\h?%|0|[2-9]|[1-9][0-9]")) {
                throw new IllegalArgumentException("Write a whole percentage from 0% to 99%, such as 20%.");
            }
            return Integer.parseInt(text.replaceAll("[^0-9]", ""));
        });
        boolean hasBurst =
                global.isWritten() && global.limit().map(Limits::hasBucket).orElse(true);
        if (percent > 0 && !hasBurst) {
            reserve.reject(
                    "A reserve is a share of the global burst. Set " + global.name() + " to a rate, or remove this.");
        }
        return percent;
    }

    private boolean fair(Property global) {
        Property fair = policy.property("fair");
        Property reserve = policy.property("reserve");
        boolean on = fair.value(Values::bool);
        if (on
                && !(global.isWritten()
                        && global.limit().map(limits -> limits.firstRate() > 0).orElse(true))) {
            fair.reject("Fair use decides who gets the last of the global bucket. Set " + global.name()
                    + " to a rate, or remove this.");
        } else if (on && reserve.isSet() && !reserve.value(text -> text.matches("0+\\h?%?"))) {
            fair.reject("Fair use takes the place of a reserve. Remove " + reserve.name() + ", or this.");
        }
        return on;
    }

    private Set<QuotaStyle> headers() {
        Property headers = policy.property("headers").notEmpty("Write none to send no quota fields.");
        List<Set<QuotaStyle>> choices = headers.list(text -> text.equalsIgnoreCase("none")
                ? Set.of()
                : Set.of(Values.constant(QuotaStyle.class, text)
                        .orElseThrow(() -> new IllegalArgumentException(
                                "Write draft-10, x-ratelimit, x-ratelimit-epoch, or none."))));
        if (choices.size() > 1 && choices.contains(Set.<QuotaStyle>of())) {
            headers.reject("'none' cannot be combined with a style. Write it alone, or remove it.");
        }
        Set<QuotaStyle> styles = choices.stream().flatMap(Set::stream).collect(Collectors.toUnmodifiableSet());
        if (styles.containsAll(Set.of(QuotaStyle.X_RATELIMIT, QuotaStyle.X_RATELIMIT_EPOCH))) {
            headers.reject("x-ratelimit and x-ratelimit-epoch use the same headers. Keep one.");
        }
        return styles;
    }
}
