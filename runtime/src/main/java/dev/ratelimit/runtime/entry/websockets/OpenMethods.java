package dev.ratelimit.runtime.entry.websockets;

import java.util.Map;

/** @param byEndpoint the id of each limited {@code @OnOpen} method, by the id of its endpoint */
public record OpenMethods(Map<String, String> byEndpoint) {}
