package dev.ratelimit.bench;

import java.util.Arrays;

/** Rows that share a JVM and what it has started. */
public enum Suite {
    CLUSTER,
    SHARES,
    FALLBACK,
    FAIR,
    FOLDER,
    REMOTE,
    REDIS,
    POSTGRES,
    POSTGRES_SIZE,
    LOCAL,
    HTTP,
    HTTP_ADMIN,
    HTTP_FAIR,
    HTTP_COLD,
    HTTP_CLUSTER,
    FREEZE,
    HEAP;

    /** Takes a suite's name, and then the options. */
    public static void main(String[] arguments) {
        Jvms.endChildrenOnExit();
        try {
            valueOf(arguments[0]).run(Options.parse(Arrays.copyOfRange(arguments, 1, arguments.length)));
        } catch (Exception | Error e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    private void run(Options options) throws Exception {
        switch (this) {
            case CLUSTER -> ClusterRows.compare(options);

            case SHARES -> ShareRows.compare(options);
            case FALLBACK -> FallbackRows.compare(options);
            case FAIR -> FairRows.compare(options);
            case HTTP_FAIR -> HttpRows.fairUse(options);
            case FOLDER -> FolderRows.run(options);
            case REMOTE -> RemoteRows.compare(options);
            case REDIS -> DatabaseRows.redis(options);
            case POSTGRES -> DatabaseRows.postgres(options);
            case POSTGRES_SIZE -> DatabaseRows.tableSize(options);
            case LOCAL -> LocalRows.run(options);
            case HTTP -> HttpRows.oneNode(options);
            case HTTP_ADMIN -> HttpRows.administration(options);
            case HTTP_COLD -> HttpRows.coldStart(options);
            case HTTP_CLUSTER -> HttpRows.threeNodes(options);
            case FREEZE -> FreezeRows.run(options);
            case HEAP -> HeapRows.run(options);
        }
    }
}
