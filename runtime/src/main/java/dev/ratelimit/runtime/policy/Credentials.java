package dev.ratelimit.runtime.policy;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code Authorization} headers, which a client can spell in many ways. */
public final class Credentials {
    /** The usual spellings that are not a capital and then small letters. Keys in these have always had their own buckets. */
    private static final List<String> SPELLINGS = List.of(
            "NTLM",
            "DPoP",
            "ApiKey",
            "Api-Key",
            "OAuth",
            "JWT",
            "SSWS",
            "HOBA",
            "SCRAM-SHA-1",
            "SCRAM-SHA-256",
            "AWS4-HMAC-SHA256");

    private static final Pattern SCHEME_AND_REST = Pattern.compile("([\\w-]+)[ \\t]+(.+)", Pattern.DOTALL);
    private static final String BASIC = "Basic ";

    private Credentials() {}

    /** One spelling for all that mean the same: the scheme's letter case, the space after it, and for Basic the padding. */
    static String usualSpelling(String header) {
        Matcher parts = SCHEME_AND_REST.matcher(header.strip());
        if (!parts.matches()) {
            return header;
        }
        String written = parts.group(1);
        String scheme = SPELLINGS.stream()
                .filter(written::equalsIgnoreCase)
                .findAny()
                .orElseGet(() -> written.substring(0, 1).toUpperCase(Locale.ROOT)
                        + written.substring(1).toLowerCase(Locale.ROOT));
        byte[] basic = BASIC.equals(scheme + " ") ? decode(parts.group(2)) : null;
        return scheme + " "
                + (basic == null ? parts.group(2) : Base64.getEncoder().encodeToString(basic));
    }

    /** The name that Basic authentication is about to check: that of the first such header. */
    public static @Nullable String basicUser(List<String> headers) {
        for (String header : headers) {
            if (header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
                byte[] decoded = decode(header.substring(BASIC.length()));
                String credentials = decoded == null ? "" : new String(decoded, StandardCharsets.UTF_8);
                return credentials.substring(0, Math.max(0, credentials.indexOf(':')));
            }
        }
        return null;
    }

    private static byte @Nullable [] decode(String base64) {
        try {
            return Base64.getDecoder().decode(base64);
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
    }
}
