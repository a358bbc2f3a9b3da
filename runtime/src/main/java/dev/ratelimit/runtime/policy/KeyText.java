package dev.ratelimit.runtime.policy;

import java.text.Normalizer;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Brings the values of keys to the form in which they are compared. */
public final class KeyText {
    /** Normalizing is slow on long text, and a name is not this long. Longer keys count by their beginning. */
    private static final int MAX_NORMALIZED = 1024;

    private KeyText() {}

    /** As {@link #clean(String, boolean)}, for a value from that source. */
    public static @Nullable String clean(@Nullable String value, KeySource source, boolean normalize) {
        return clean(value != null && Credentials.areIn(source) ? Credentials.usualSpelling(value) : value, normalize);
    }

    /** Null if there is nothing to the value. */
    public static @Nullable String clean(@Nullable String value, boolean normalize) {
        if (value != null && normalize) {
            String text = value.strip();
            text = Normalizer.normalize(
                    text.substring(0, Math.min(text.length(), MAX_NORMALIZED)), Normalizer.Form.NFKC);
            value = text.strip()
                    .toLowerCase(Locale.ROOT)
                    .toUpperCase(Locale.ROOT)
                    .toLowerCase(Locale.ROOT);
        }
        return value == null || value.isBlank() ? null : value;
    }
}
