package dev.ratelimit.manual;

public record Place(String name) {}
