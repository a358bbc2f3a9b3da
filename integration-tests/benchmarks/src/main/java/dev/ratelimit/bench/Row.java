package dev.ratelimit.bench;

import java.util.Locale;

/** One question, saved by itself. */
enum Row {
    CLUSTER_KEYS(Suite.CLUSTER, "Three nodes, per-key plus global", "decisions/s", 50),
    CLUSTER_HOT(Suite.CLUSTER, "Three nodes, one hot global bucket", "decisions/s", 30),
    CLUSTER_FLOOD(Suite.CLUSTER, "Three nodes, one caller flooding", "decisions/s", 2),
    SHARES_OVER(Suite.SHARES, "Three nodes, every caller over its share", "decisions/s", 0.9),
    SHARES_NEW(Suite.SHARES, "Three nodes, every key new", "decisions/s", 0.9),
    FALLBACK(Suite.FALLBACK, "While the store has failed", "decisions/s", 0.5),
    FAIR(Suite.FAIR, "Fair use", "decisions/s", 0.9),
    FOLDER(Suite.FOLDER, "Saving to a folder", "decisions/s", 0.95),
    FOLDER_LOAD(Suite.FOLDER, "Starting from a folder", "s", Double.NaN),
    REMOTE_HOT(Suite.REMOTE, "Three nodes and a server, one hot global bucket", "decisions/s", 20),
    REMOTE_KEYS(Suite.REMOTE, "Three nodes and a server, per-key plus global", "decisions/s", Double.NaN),
    REDIS_KEYS(Suite.REDIS, "Three nodes and Redis, per-key", "decisions/s", 3),
    REDIS_BOTH(Suite.REDIS, "Three nodes and Redis, per-key plus global", "decisions/s", 5),
    REDIS_HOT(Suite.REDIS, "Three nodes and Redis, one hot global bucket", "decisions/s", 30),
    POSTGRES_KEYS(Suite.POSTGRES, "Three nodes and PostgreSQL, per-key", "decisions/s", 5),
    POSTGRES_BOTH(Suite.POSTGRES, "Three nodes and PostgreSQL, per-key plus global", "decisions/s", 5),
    POSTGRES_HOT(Suite.POSTGRES, "Three nodes and PostgreSQL, one hot global bucket", "decisions/s", 30),
    POSTGRES_SIZE(Suite.POSTGRES_SIZE, "PostgreSQL's table under new keys", "MB", Double.NaN),
    LOCAL(Suite.LOCAL, "One node", "decisions/s", 1),
    HTTP(Suite.HTTP, "HTTP, per-key plus global", "requests/s", 0.92),
    HTTP_REFUSED(Suite.HTTP, "HTTP, all refused", "requests/s", 0.95),
    HTTP_BYTES(Suite.HTTP, "HTTP, allocated for each request", "bytes", Double.NaN),
    HTTP_ADMIN(Suite.HTTP_ADMIN, "HTTP, with administration", "requests/s", 0.95),
    HTTP_FAIR(Suite.HTTP_FAIR, "HTTP, with fair use", "requests/s", 0.9),
    HTTP_COLD(Suite.HTTP_COLD, "HTTP on three JVMs, seconds 10 to 30 after a cold start", "requests/s", 0.6),
    HTTP_CLUSTER(Suite.HTTP_CLUSTER, "HTTP on three JVMs, per-key plus global", "requests/s", 0.85),
    HTTP_MONTHLY(Suite.HTTP_CLUSTER, "HTTP on three JVMs, with a monthly quota", "requests/s", 0.3),
    HTTP_LATENCY(Suite.HTTP_CLUSTER, "HTTP on three JVMs, median latency on one connection", "us", 1 / 1.5),
    HTTP_WORK(Suite.HTTP_CLUSTER, "HTTP on three JVMs, an endpoint that computes for 1 ms", "requests/s", Double.NaN),
    FREEZE(Suite.FREEZE, "HTTP on three JVMs, slowest answer", "ms", Double.NaN),
    FREEZE_LATE(Suite.FREEZE, "HTTP on three JVMs, answers that take over 50 ms", "%", Double.NaN),
    HEAP(Suite.HEAP, "Heap per key and copy", "bytes", 1),
    HEAP_SHARES(Suite.HEAP, "Heap per local share", "bytes", Double.NaN);

    final Suite suite;
    final String title;
    final String unit;
    /** The least ratio to the baseline that is aimed for; NaN if the row is only reported. */
    final double target;

    Row(Suite suite, String title, String unit, double target) {
        this.suite = suite;
        this.title = title;
        this.unit = unit;
        this.target = target;
    }

    boolean isLessBetter() {
        return !unit.endsWith("/s");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
