package dev.ratelimit.bench;

import java.util.Locale;

/** One question, saved by itself. */
enum Row {
    CLUSTER_KEYS(Suite.CLUSTER, "Three nodes, per-key plus global", "decisions/s", 2),
    CLUSTER_HOT(Suite.CLUSTER, "Three nodes, one hot global bucket", "decisions/s", 30),
    CLUSTER_FLOOD(Suite.CLUSTER, "Three nodes, one caller flooding", "decisions/s", 2),
    SCALING(Suite.SCALING, "Writes as the cluster grows", "decisions/s", Double.NaN),
    REMOTE_HOT(Suite.REMOTE, "Three nodes and a server, one hot global bucket", "decisions/s", 20),
    REMOTE_KEYS(Suite.REMOTE, "Three nodes and a server, per-key plus global", "decisions/s", Double.NaN),
    LOCAL(Suite.LOCAL, "One node", "decisions/s", 1),
    HTTP(Suite.HTTP, "HTTP, per-key plus global", "requests/s", 0.95),
    HTTP_QUOTA(Suite.HTTP, "HTTP, with quota fields", "requests/s", 0.90),
    HTTP_REFUSED(Suite.HTTP, "HTTP, all refused", "requests/s", 0.90),
    HTTP_CLUSTER(Suite.HTTP_CLUSTER, "HTTP on three JVMs", "requests/s", Double.NaN),
    HEAP(Suite.HEAP, "Heap per key and copy", "bytes", 1);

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

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
