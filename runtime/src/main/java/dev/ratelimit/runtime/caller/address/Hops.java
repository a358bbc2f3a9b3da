package dev.ratelimit.runtime.caller.address;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a forwarding header's entries from the right, where proxies append.
 *
 * <p>The direction is the defence: whatever a client wrote lies to the left, so it can neither change how a proxy's
 * entry is read (with an open quote, say) nor add to the work of reading it.
 */
final class Hops {

    /** The most characters read from one request. */
    static final int MAX_CHARS = 8192;

    private final List<String> lines;
    private final boolean rfc7239;
    private int lineIndex;
    private String line = "";

    /** The end of the line's unread part, or -1 when the line is used up. */
    private int end = -1;

    private int charsLeft = MAX_CHARS;

    Hops(List<String> lines, boolean rfc7239) {
        this.lines = lines;
        this.rfc7239 = rfc7239;
        this.lineIndex = lines.size();
    }

    /** The next entry to the left. Null ends the reading: there is no entry, or it is no address. */
    @Nullable
    Address previous() {
        if (end < 0) {
            if (lineIndex == 0) {
                return null;
            }
            line = lines.get(--lineIndex);
            end = line.length();
        }
        String entry = rfc7239 ? forParameter() : piece();
        return entry == null ? null : Address.parse(entry);
    }

    /** Reads one element of {@code Forwarded}. Of two {@code for} parameters one is forged, so neither counts. */
    private @Nullable String forParameter() {
        String found = null;
        do {
            String pair = piece();
            if (pair == null) {
                return null;
            }
            int equals = pair.indexOf('=');
            if (equals > 0 && pair.substring(0, equals).strip().equalsIgnoreCase("for")) {
                if (found != null) {
                    return null;
                }
                found = pair.substring(equals + 1);
            }
        } while (end >= 0 && line.charAt(end) == ';');
        return found;
    }

    /** Reads back to a separator and stops on it. Returns null for an open quote or too much text. */
    private @Nullable String piece() {
        boolean quoted = false;
        int at = end - 1;
        for (; charsLeft-- > 0; at--) {
            if (at < 0 || (!quoted && separates(line.charAt(at)))) {
                String piece = line.substring(at + 1, end);
                end = at;
                return quoted ? null : piece;
            }
            // An opening quote follows '=', so inside a string every quote after a backslash is an escaped one.
            if (rfc7239 && line.charAt(at) == '"' && !(quoted && at > 0 && line.charAt(at - 1) == '\\')) {
                quoted = !quoted;
            }
        }
        return null;
    }

    private boolean separates(char c) {
        return c == ',' || (rfc7239 && c == ';');
    }
}
