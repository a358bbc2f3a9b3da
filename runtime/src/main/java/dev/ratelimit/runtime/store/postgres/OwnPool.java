package dev.ratelimit.runtime.store.postgres;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.cache.ConnectionCache;
import io.agroal.api.configuration.AgroalConnectionFactoryConfiguration.TransactionIsolation;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.TransactionRequirement;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.transaction.TransactionIntegration;
import java.sql.SQLException;

/**
 * A few connections that are made like the application's, but are not in its pool. A caller may hold that pool's last connection while
 * it waits for the limiter, and a charge must outlast the caller's transaction.
 */
final class OwnPool {
    /** One each for the batches, the time, and eviction. */
    private static final int CONNECTIONS = 3;

    private OwnPool() {}

    static AgroalDataSource like(AgroalDataSource datasource) {
        AgroalDataSourceConfigurationSupplier configuration = new AgroalDataSourceConfigurationSupplier()
                .connectionPoolConfiguration(datasource.getConfiguration().connectionPoolConfiguration());
        configuration
                .connectionPoolConfiguration()
                .initialSize(0)
                .minSize(0)
                .maxSize(CONNECTIONS)
                .flushOnClose(false)
                .connectionCache(ConnectionCache.none())
                .transactionIntegration(TransactionIntegration.none())
                .transactionRequirement(TransactionRequirement.OFF)
                .connectionFactoryConfiguration()
                // A plan that the server kept from when the table was small would read all of it during a flood.
                .jdbcProperty("prepareThreshold", "0")
                .autoCommit(true)
                .readOnly(false)
                .jdbcTransactionIsolation(TransactionIsolation.READ_COMMITTED);
        try {
            return AgroalDataSource.from(configuration);
        } catch (SQLException e) {
            throw PostgresErrors.translate(e);
        }
    }
}
