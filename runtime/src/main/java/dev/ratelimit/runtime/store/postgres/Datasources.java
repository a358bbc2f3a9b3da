package dev.ratelimit.runtime.store.postgres;

import dev.ratelimit.runtime.store.remote.RemoteServer;
import dev.ratelimit.runtime.store.remote.RemoteServers;
import io.quarkus.agroal.runtime.AgroalDataSourceUtil;
import io.quarkus.datasource.common.runtime.DataSourceUtil;
import io.smallrye.common.annotation.Identifier;
import jakarta.inject.Singleton;
import java.util.Optional;

/** Takes the datasource from Quarkus's extension. */
@Singleton
@Identifier("datasource")
public class Datasources implements RemoteServers {
    @Override
    public Optional<RemoteServer> find(String client, String name, boolean mustNotEvict) {
        return AgroalDataSourceUtil.dataSourceInstance(
                        client.equalsIgnoreCase("default") ? DataSourceUtil.DEFAULT_DATASOURCE_NAME : client)
                .listActive()
                .stream()
                .findFirst()
                .map(datasource -> new PostgresServer(datasource, client, name));
    }
}
