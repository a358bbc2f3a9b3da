package dev.ratelimit.harness;

import java.net.URI;
import java.util.Map;

/**
 * A GET to send.
 *
 * @param caller the name under which the call is reported
 */
public record Request(String caller, URI uri, Map<String, String> headers) {}
