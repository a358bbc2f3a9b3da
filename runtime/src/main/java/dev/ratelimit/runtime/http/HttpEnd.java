package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.WaitingCalls;
import dev.ratelimit.runtime.limiter.LimitRequest;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Ends the scope of an HTTP request. The request is judged by its status when the head of the response is written, and closed when the
 * response has ended or the client has left.
 *
 * <p>The server goes on with a request whose client has left, so that is still judged by the status that it gets. Only if none comes is it
 * judged without one. Any thread may call these methods, and more than once.
 */
public final class HttpEnd {

    /** How long a request whose client has left may take to get a status, once no limited method runs for it. */
    private static final long LATE_STATUS_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final long UPGRADE_POLL_MILLIS = 20;

    /** Whether Quarkus Security has denied the request. */
    enum Denial {
        NONE,
        WITHOUT_CREDENTIALS,
        WITH_CREDENTIALS
    }

    private final HttpCall call;
    private final CallScope scope;
    private final RoutingContext routing;
    private final Engine engine;
    private final WaitingCalls waiting = new WaitingCalls();
    private final AtomicBoolean watched = new AtomicBoolean();
    private volatile Denial denial = Denial.NONE;
    private volatile int intendedStatus;
    private volatile boolean headTellsOutcome = true;
    private volatile boolean streams;

    HttpEnd(HttpCall call, Engine engine) {
        this.call = call;
        this.scope = call.scope();
        this.routing = call.request();
        this.engine = engine;
    }

    /** Null unless a ticket of the request depends on an outcome that is not known yet. */
    public static @Nullable HttpEnd ifAwaited(@Nullable RoutingContext routing) {
        HttpCall call = routing == null ? null : HttpCall.ifAny(routing);
        return call != null && call.scope().awaitsOutcome() ? call.end() : null;
    }

    /** The application has chosen this status. Writing to a client who has left may fail, and so give the response another, or none. */
    public void answering(int status) {
        intendedStatus = status;
        if (RequestEnd.isClosed(routing)) {
            judge(status);
        }
    }

    /** The request carries a call of another protocol, which has ended as if with this status. The head says 200 in any case. */
    public void carriedCallEnds(int status) {
        answering(status);
        headTellsOutcome = false;
    }

    /** The response is a stream. If the client leaves before its first item, it is cancelled, and no status will come. */
    public void streams() {
        streams = true;
        if (RequestEnd.isClosed(routing)) {
            judgeByResponse();
        }
    }

    /** Nothing more will be done for the request. */
    public void finished() {
        if (routing.response().headWritten() || RequestEnd.isClosed(routing)) {
            judgeByResponse();
        }
    }

    void denied(Denial how) {
        denial = how;
    }

    /** A limited bean may wait inside a stream. Watching then would replace the close handler with which Quarkus REST cancels that. */
    void cancelIfClientLeaves(CompletableFuture<?> answer) {
        waiting.add(answer);
        if (scope.isWaiting()) {
            watch();
        } else if (!watched.get()) {
            RequestEnd.cancelOnClose(routing, answer);
        }
    }

    void watch() {
        if (watched.compareAndSet(false, true)) {
            RequestEnd.watch(routing, this::over);
            if (routing.request().headers().contains(HttpHeaders.UPGRADE)) {
                pollUpgrade();
            }
        }
        if (routing.response().headWritten()) {
            judgeByResponse();
        }
    }

    void headWritten() {
        int status = routing.response().getStatusCode();
        boolean writeFailed = status >= 500 && intendedStatus != 0 && RequestEnd.isClosed(routing);
        judge(writeFailed || !headTellsOutcome ? intendedStatus : status);
    }

    private void over() {
        HttpServerResponse response = routing.response();
        if (!response.ended()) {
            waiting.clientLeft();
        }
        if (response.headWritten() || intendedStatus != 0 || streams) {
            judgeByResponse();
        } else if (scope.awaitsOutcome() || scope.isWaiting()) {
            awaitLateStatus();
        }
        scope.close();
    }

    private void awaitLateStatus() {
        engine.timer().at(engine.clock().nanos() + LATE_STATUS_NANOS, () -> {
            if (scope.isRunning()) {
                awaitLateStatus();
            } else {
                judgeByResponse();
            }
        });
    }

    /** Vert.x calls no handler when it answers an upgrade, and the request is over only when its socket closes. */
    private void pollUpgrade() {
        RequestEnd.contextOf(routing).setTimer(UPGRADE_POLL_MILLIS, id -> {
            if (routing.response().headWritten()) {
                judgeByResponse();
            } else if (!RequestEnd.isClosed(routing)) {
                pollUpgrade();
            }
        });
    }

    private void judgeByResponse() {
        if (routing.response().headWritten()) {
            headWritten();
        } else {
            judge(intendedStatus);
        }
    }

    private void judge(int status) {
        if ((status == 401 || status == 403) && denial == Denial.NONE && !call.loginFailed()) {
            // Quarkus Security may say only after the response that the denial was its own.
            RequestEnd.contextOf(routing).runOnContext(later -> scope.judge(outcome(status)));
        } else {
            scope.judge(outcome(status));
        }
    }

    private CallOutcome outcome(int status) {
        return new Status(status, call.loginFailed(), call.loginSucceeded(), denial);
    }

    /** @param status 0 if the request has ended without one */
    record Status(int status, boolean loginFailed, boolean loginSucceeded, Denial denial) implements CallOutcome {

        @Override
        public boolean isError() {
            return status == 0 || status >= 400;
        }

        @Override
        public boolean isFailure(LimitRequest request) {
            // Many clients send their credentials only after a challenge.
            if (loginFailed || denial == Denial.WITHOUT_CREDENTIALS) {
                return loginFailed;
            }
            boolean listed = request.policy().failureStatuses().contains(status);
            boolean guardsCredentials = !request.policy().paths().isEmpty() && !request.needsUser();
            if (guardsCredentials && loginSucceeded) {
                return listed && denial == Denial.NONE;
            }
            return listed || status == 0 || status >= 500;
        }
    }
}
