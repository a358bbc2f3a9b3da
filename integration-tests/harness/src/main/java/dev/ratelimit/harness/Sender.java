package dev.ratelimit.harness;

import java.util.function.IntFunction;

/**
 * One caller's steady traffic.
 *
 * @param request makes the caller's n-th request, from 0
 */
public record Sender(int perSecond, IntFunction<Request> request) {}
