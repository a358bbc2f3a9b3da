package dev.ratelimit.runtime.store.postgres;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.store.remote.BatchingServer;
import dev.ratelimit.runtime.store.remote.ServerException;
import io.agroal.api.AgroalDataSource;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.smallrye.graphql.api.federation.Key;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** An application's rows in the table {@code rate_limit_bucket}. JDBC blocks, so batches have a thread of their own. */
public final class PostgresServer extends BatchingServer {
    /** The free room in each page lets PostgreSQL update a row without touching the index. */
    private static final String CREATE =
            "CREATE TABLE rate_limit_bucket (name text NOT NULL, key bytea NOT NULL, value bytea NOT NULL,"
                    + " expires_at timestamptz NOT NULL, PRIMARY KEY (name, key)) WITH (fillfactor = 70)";

    /** It looks up each key by itself. With {@code key = ANY} and old statistics, PostgreSQL reads all rows that have the name. */
    private static final String READ = """
            SELECT held.* FROM unnest(?) AS sent (key), LATERAL (SELECT key, value FROM rate_limit_bucket
                WHERE name = ? AND key = sent.key AND expires_at > now() LIMIT 1) AS held""";

    /** All nodes lock their rows in the same order, so they cannot deadlock. */
    private static final String REPLACE = """
            WITH sent AS (SELECT * FROM unnest(?, ?, ?, ?) AS sent (key, expected, value, seconds))
            INSERT INTO rate_limit_bucket AS held (name, key, value, expires_at)
            SELECT ?, key, value, CASE WHEN seconds < 0 THEN 'infinity' ELSE now() + make_interval(secs => seconds) END
            FROM sent ORDER BY key
            ON CONFLICT (name, key) DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at
            WHERE held.expires_at <= now() OR held.value = (SELECT expected FROM sent WHERE sent.key = held.key)
            RETURNING key, ''::bytea""";

    private static final String KEYS =
            "SELECT key, ''::bytea FROM rate_limit_bucket WHERE name = ? AND key > ? AND key < ? ORDER BY key LIMIT 2000";

    private static final int DELETED_AT_ONCE = 5000;

    /** It waits for no lock, so it cannot deadlock either. */
    private static final String DELETE_EXPIRED =
            "DELETE FROM rate_limit_bucket WHERE ctid = ANY (ARRAY (SELECT ctid FROM rate_limit_bucket"
                    + " WHERE expires_at <= now() LIMIT " + DELETED_AT_ONCE + " FOR UPDATE SKIP LOCKED))";

    private interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    private final ExecutorService thread;
    private final AgroalDataSource pool;
    private final String datasourceName;
    private final String name;

    /** @param datasource the application's. Only its settings are used */
    public PostgresServer(AgroalDataSource datasource, String datasourceName, String name) {
        this(
                new ThreadPoolExecutor(
                        1,
                        1,
                        0,
                        TimeUnit.SECONDS,
                        new LinkedBlockingQueue<>(),
                        new DefaultThreadFactory("rate-limit-postgres", true),
                        new ThreadPoolExecutor.DiscardPolicy()),
                datasource,
                datasourceName,
                name);
    }

    private PostgresServer(ExecutorService thread, AgroalDataSource datasource, String datasourceName, String name) {
        super(thread);
        this.thread = thread;
        this.pool = OwnPool.like(datasource);
        this.datasourceName = datasourceName;
        this.name = name;
    }

    @Override
    public void connect() {
        run(connection -> {
            String product = connection.getMetaData().getDatabaseProductName();
            if (!product.equals("PostgreSQL")) {
                throw new ServerException(
                        ServerException.Kind.UNFIT,
                        "The datasource must be one of PostgreSQL",
                        new SQLException(product));
            }
            if (!hasTable(connection)) {
                createTable(connection);
            }
            return connection;
        });
    }

    private static boolean hasTable(Connection connection) throws SQLException {
        return number(connection, "SELECT count(to_regclass('rate_limit_bucket'))") == 1;
    }

    private static void createTable(Connection connection) throws SQLException {
        try (PreparedStatement create = connection.prepareStatement(CREATE)) {
            create.execute();
        } catch (SQLException e) {
            // Another node may have been quicker.
            if (!hasTable(connection)) {
                throw new ServerException(
                        ServerException.Kind.UNFIT,
                        "The table is missing, and this user cannot create it. Run: " + CREATE
                                + "; GRANT SELECT, INSERT, UPDATE, DELETE ON rate_limit_bucket TO \""
                                + connection.getMetaData().getUserName() + "\";",
                        e);
            }
        }
    }

    @Override
    public Time time() {
        return run(connection -> {
            long sent = System.nanoTime();
            long millis = number(connection, "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint");
            return new Time(millis, System.nanoTime() - sent);
        });
    }

    @Override
    protected CompletableFuture<Answers> send(List<Key> toRead, List<Replacement> toReplace) {
        return completedFuture(run(connection -> new Answers(
                toRead.isEmpty()
                        ? Map.of()
                        : rows(
                                connection,
                                READ,
                                toRead.stream().map(PostgresServer::column).toArray(byte[][]::new),
                                name),
                toReplace.isEmpty() ? Set.of() : replace(connection, toReplace),
                Map.of())));
    }

    private Set<Key> replace(Connection connection, List<Replacement> all) throws SQLException {
        return rows(
                        connection,
                        REPLACE,
                        all.stream().map(one -> column(one.key())).toArray(byte[][]::new),
                        all.stream().map(Replacement::expected).toArray(byte[][]::new),
                        all.stream().map(Replacement::value).toArray(byte[][]::new),
                        all.stream()
                                .mapToDouble(one -> (double) one.lifespan().toSeconds())
                                .toArray(),
                        name)
                .keySet();
    }

    /** PostgreSQL expires nothing by itself, so this first deletes the rows whose time is over. */
    @Override
    protected void forEachKey(Space space, Consumer<List<byte[]>> page) {
        int deleted;
        do {
            deleted = run(connection -> {
                try (PreparedStatement delete = connection.prepareStatement(DELETE_EXPIRED)) {
                    return delete.executeUpdate();
                }
            });
        } while (deleted == DELETED_AT_ONCE);
        byte[] end = {(byte) (firstByte(space) + 1)};
        for (byte[] last = {firstByte(space)}; ; ) {
            byte[] after = last;
            List<Key> keys = List.copyOf(
                    run(connection -> rows(connection, KEYS, name, after, end)).keySet());
            if (keys.isEmpty()) {
                return;
            }
            page.accept(keys.stream().map(key -> key.bytes().array()).toList());
            last = column(keys.get(keys.size() - 1));
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
        pool.close();
    }

    @Override
    public String toString() {
        return "the server of datasource '" + datasourceName + "'";
    }

    private <T> T run(Work<T> work) {
        try (Connection connection = pool.getConnection()) {
            connection.setNetworkTimeout(Runnable::run, (int) PATIENCE.toMillis());
            return work.on(connection);
        } catch (SQLException e) {
            pool.flush(AgroalDataSource.FlushMode.GRACEFUL);
            throw PostgresErrors.translate(e);
        }
    }

    /** In the order of the result, whose columns are a key and a value. */
    private static Map<Key, byte[]> rows(Connection connection, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            // A write that waits for a lock must not land after its connection has been given up.
            statement.setQueryTimeout((int) PATIENCE.toSeconds() / 2);
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            Map<Key, byte[]> rows = new LinkedHashMap<>();
            try (ResultSet result = statement.executeQuery()) {
                while (result.next()) {
                    rows.put(key(result.getBytes(1)), result.getBytes(2));
                }
            }
            return rows;
        }
    }

    private static long number(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet result = statement.executeQuery()) {
            result.next();
            return result.getLong(1);
        }
    }

    private static byte firstByte(Space space) {
        return (byte) (space == Space.GLOBAL ? 0 : 1);
    }

    private static byte[] column(Key key) {
        return ByteBuffer.allocate(1 + key.bytes().capacity())
                .put(firstByte(key.space()))
                .put(key.bytes().array())
                .array();
    }

    private static Key key(byte[] column) {
        return new Key(
                column[0] == 0 ? Space.GLOBAL : Space.PER_KEY,
                ByteBuffer.wrap(Arrays.copyOfRange(column, 1, column.length)));
    }
}
