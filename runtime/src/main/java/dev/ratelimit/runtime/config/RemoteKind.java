package dev.ratelimit.runtime.config;

/** The kinds of server that can keep buckets, and what to say when an application is not set up for one. */
public enum RemoteKind {
    INFINISPAN(
            "client", "Infinispan client", "io.quarkus:quarkus-infinispan-client", "quarkus.infinispan-client.%shosts"),
    REDIS("redis", "Redis client", "io.quarkus:quarkus-redis-client", "quarkus.redis.%shosts"),
    POSTGRESQL(
            "datasource",
            "datasource",
            "io.quarkus:quarkus-jdbc-postgresql, with io.quarkus:quarkus-agroal",
            "quarkus.datasource.%sjdbc.url");

    private final String property;
    private final String clientName;
    private final String extension;
    private final String addressProperty;

    RemoteKind(String property, String clientName, String extension, String addressProperty) {
        this.property = property;
        this.clientName = clientName;
        this.extension = extension;
        this.addressProperty = addressProperty;
    }

    /** Under {@code quarkus.rate-limit.remote}. It also identifies the bean that finds the client. */
    public String property() {
        return property;
    }

    public String lacksExtension() {
        return "the application has no " + clientName + ". Add the extension " + extension;
    }

    public String lacksClient(String client) {
        return "the application has no such " + clientName + ". Set "
                + (client.equalsIgnoreCase("default")
                        ? addressProperty.formatted("") + ", or name another one"
                        : addressProperty.formatted(client + ".") + " and build with this remote." + property
                                + ", or write default for the unnamed one");
    }
}
