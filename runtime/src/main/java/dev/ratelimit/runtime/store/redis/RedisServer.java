package dev.ratelimit.runtime.store.redis;

import dev.ratelimit.runtime.store.remote.BatchingServer;
import dev.ratelimit.runtime.store.remote.ServerException;
import io.smallrye.graphql.api.federation.Key;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.impl.VertxInternal;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An application's keys in Redis. Every command is a script on a key. So the client sends it to that key's master, also in a cluster
 * or where it reads from replicas. Scripts are sent whole: they are short, and the server may forget those that it has cached.
 *
 * <p>The client is used only on an event loop of this class, so that no answer waits for a caller's thread.
 */
public final class RedisServer extends BatchingServer {
    /** The first argument says how many keys are read. Each other key has three: "=" and its value or "-" for none, the new value, and its milliseconds. */
    private static final String READ_AND_REPLACE = """
            local reads, answers = tonumber(ARGV[1]), {}
            for i, key in ipairs(KEYS) do
              local held = redis.call('GET', key)
              local at = 3 * (i - reads) - 1
              if i <= reads then
                answers[i] = held
              elseif (held and '=' .. held or '-') ~= ARGV[at] then
                answers[i] = 0
              else
                answers[i] = 1
                if ARGV[at + 2] == '0' then redis.call('DEL', key)
                elseif ARGV[at + 2] == '-1' then redis.call('SET', key, ARGV[at + 1])
                else redis.call('SET', key, ARGV[at + 1], 'PX', ARGV[at + 2]) end
              end
            end
            return answers""";

    /** The client cannot address a cluster's masters, but so many keys are spread over all of them. */
    private static final int KEYS_TO_FIND_MASTERS = 128;

    private static final HexFormat HEX = HexFormat.of();

    /**
     * @param name the client's, for the log
     * @param isCluster whether a script may have only keys of one slot
     */
    public record Client(Redis redis, String name, boolean isCluster) {}

    /** What one script does. One master of a cluster may fail while the others store their keys. */
    private record Part(List<Key> toRead, List<Replacement> toReplace) {
        void addTo(Answers answers, Future<Response> result) {
            if (result.failed()) {
                ServerException failure = RedisErrors.translate(result.cause());
                Stream.concat(toRead.stream(), toReplace.stream().map(Replacement::key))
                        .forEach(key -> answers.failures().put(key, failure));
                return;
            }
            for (int i = 0; i < toRead.size(); i++) {
                Response value = result.result().get(i);
                if (value != null) {
                    answers.values().put(toRead.get(i), value.toBytes());
                }
            }
            for (int i = 0; i < toReplace.size(); i++) {
                if (result.result().get(toRead.size() + i).toInteger() == 1) {
                    answers.replaced().add(toReplace.get(i).key());
                }
            }
        }
    }

    private final Client client;
    private final Context eventLoop;
    private final String prefix;
    private final boolean mustNotEvict;

    public RedisServer(Vertx vertx, Client client, String name, boolean mustNotEvict) {
        this(((VertxInternal) vertx).createEventLoopContext(), client, name, mustNotEvict);
    }

    private RedisServer(Context eventLoop, Client client, String name, boolean mustNotEvict) {
        super(task -> eventLoop.runOnContext(nothing -> task.run()));
        this.client = client;
        this.eventLoop = eventLoop;
        this.prefix =
                "rate-limit:" + URLEncoder.encode(name, StandardCharsets.UTF_8).replace("*", "%2A") + ":";
        this.mustNotEvict = mustNotEvict;
    }

    /** All keys of ours expire, so each policy but {@code noeviction} could evict them. */
    @Override
    public void connect() {
        for (String onMaster : mustNotEvict ? oneKeyForEachMaster() : List.<String>of()) {
            String memory = await(List.of(script("return redis.call('INFO', 'memory')", onMaster)))
                    .get(0)
                    .toString();
            String policy = field(memory, "maxmemory_policy");
            if (!field(memory, "maxmemory").matches("0?") && !policy.equals("noeviction")) {
                throw new ServerException(
                        ServerException.Kind.UNFIT,
                        "The server could evict quotas, lockouts and live changes. Set its maxmemory-policy to noeviction, or set quarkus.rate-limit.store.durable=false to accept the loss",
                        new IllegalStateException("maxmemory-policy is " + policy));
            }
        }
    }

    @Override
    public Time time() {
        long sent = System.nanoTime();
        Response time =
                await(List.of(script("return redis.call('TIME')", prefix))).get(0);
        return new Time(time.get(0).toLong() * 1000 + time.get(1).toLong() / 1000, System.nanoTime() - sent);
    }

    @Override
    protected CompletableFuture<Answers> send(List<Key> toRead, List<Replacement> toReplace) {
        List<Part> parts = new ArrayList<>();
        if (client.isCluster) {
            toRead.forEach(key -> parts.add(new Part(List.of(key), List.of())));
            toReplace.forEach(replacement -> parts.add(new Part(List.of(), List.of(replacement))));
        } else {
            parts.add(new Part(toRead, toReplace));
        }
        return runEach(parts.stream()
                        .map(part -> readAndReplace(part.toRead, part.toReplace))
                        .toList())
                .thenApply(results -> {
                    Answers answers = new Answers(new HashMap<>(), new HashSet<>(), new HashMap<>());
                    IntStream.range(0, parts.size()).forEach(i -> parts.get(i).addTo(answers, results.get(i)));
                    return answers;
                });
    }

    private Request readAndReplace(List<Key> toRead, List<Replacement> toReplace) {
        Request script = Request.cmd(Command.EVAL).arg(READ_AND_REPLACE).arg(toRead.size() + toReplace.size());
        toRead.forEach(key -> script.arg(nameOf(key)));
        toReplace.forEach(replacement -> script.arg(nameOf(replacement.key())));
        script.arg(toRead.size());
        for (Replacement replacement : toReplace) {
            byte[] expected = replacement.expected();
            script.arg(
                            expected == null
                                    ? Buffer.buffer("-")
                                    : Buffer.buffer("=").appendBytes(expected))
                    .arg(replacement.value())
                    .arg(
                            replacement.lifespan().isNegative()
                                    ? -1
                                    : replacement.lifespan().toMillis());
        }
        return script;
    }

    @Override
    protected void forEachKey(Space space, Consumer<List<byte[]>> page) {
        String start = prefixOf(space);
        for (String onMaster : oneKeyForEachMaster()) {
            String cursor = "0";
            do {
                Response found = await(List.of(
                                script("return redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', 1000)", onMaster)
                                        .arg(cursor)
                                        .arg(start + "*")))
                        .get(0);
                cursor = found.get(0).toString();
                page.accept(found.get(1).stream()
                        .map(key -> HEX.parseHex(key.toString().substring(start.length())))
                        .toList());
            } while (!cursor.equals("0"));
        }
    }

    @Override
    public String toString() {
        return "the server of Redis client '" + client.name + "'";
    }

    private Collection<String> oneKeyForEachMaster() {
        if (!client.isCluster) {
            return List.of(prefix);
        }
        List<String> keys = IntStream.range(0, KEYS_TO_FIND_MASTERS)
                .mapToObj(i -> prefix + i)
                .toList();
        List<Response> ids = await(keys.stream()
                .map(key -> script("return redis.call('CLUSTER', 'MYID')", key))
                .toList());
        Map<String, String> byMaster = new HashMap<>();
        IntStream.range(0, keys.size()).forEach(i -> byMaster.put(ids.get(i).toString(), keys.get(i)));
        return byMaster.values();
    }

    private String nameOf(Key key) {
        return prefixOf(key.space()) + HEX.formatHex(key.bytes().array());
    }

    private String prefixOf(Space space) {
        return prefix + (space == Space.GLOBAL ? "global:" : "key:");
    }

    private static Request script(String lua, String key) {
        return Request.cmd(Command.EVAL).arg(lua).arg(1).arg(key);
    }

    private static String field(String info, String name) {
        return info.lines()
                .filter(line -> line.startsWith(name + ":"))
                .map(line -> line.substring(name.length() + 1))
                .findFirst()
                .orElse("");
    }

    private List<Response> await(List<Request> requests) {
        CompletableFuture<Void> onEventLoop = new CompletableFuture<>();
        CompletableFuture<List<Future<Response>>> sent = onEventLoop.thenCompose(nothing -> runEach(requests));
        eventLoop.runOnContext(nothing -> onEventLoop.complete(null));
        List<Response> responses = new ArrayList<>();
        for (Future<Response> result :
                sent.orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS).join()) {
            if (result.failed()) {
                throw RedisErrors.translate(result.cause());
            }
            responses.add(result.result());
        }
        return responses;
    }

    /** On one connection of the pool, and without waiting between them. It completes when each has succeeded or failed. */
    private CompletableFuture<List<Future<Response>>> runEach(List<Request> requests) {
        return client.redis
                .connect()
                .compose(connection -> {
                    List<Future<Response>> results =
                            requests.stream().map(connection::send).toList();
                    return Future.join(results)
                            .onComplete(done -> connection.close())
                            .transform(done -> Future.succeededFuture(results));
                })
                .recover(failure -> Future.failedFuture(RedisErrors.translate(failure)))
                .toCompletionStage()
                .toCompletableFuture();
    }
}
