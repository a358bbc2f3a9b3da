package dev.ratelimit.runtime.gate;

/** The gate's answer. */
public sealed interface Verdict permits Pass, Denial {}
