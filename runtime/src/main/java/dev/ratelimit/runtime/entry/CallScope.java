package dev.ratelimit.runtime.entry;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.Ticket;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call, from its entry point to its end. It holds the call's tickets, and nothing else ends them. Whoever opens a scope also
 * ends it: with {@link #judge} when the outcome is known, and with {@link #close} when the call is over. A scope with nothing to
 * judge or free may be left open.
 *
 * <p>A call may be checked several times: for its path, as an endpoint, and by the interceptor. Each check charges only what the
 * earlier ones have not. A limited method that the call's own method calls gets an {@linkplain #inner inner scope}.
 *
 * <p>Any thread may use a scope. The monitor guards its fields, and tickets are ended outside the monitor. A ticket that arrives
 * after the scope has ended is ended at once, in the same way.
 */
public final class CallScope {

    private enum Kind {
        /** Opened by an entry point. */
        ENTRY,
        /** Of a bean's method, or of a call from code. */
        INNER,
        /** Of an endpoint's method that another endpoint calls. The request holds its tickets, and so pays each policy once. */
        NESTED_ENDPOINT
    }

    private final Kind kind;
    private final Origin origin;
    private final EntryPoint entry;

    /** The HTTP request whose payments count for this call. It is this scope itself if the call is the request. */
    private @Nullable CallScope request;

    private List<Ticket> tickets = List.of();

    /** The tickets with an estimated cost, until the method's body starts. */
    private List<Ticket> estimates = List.of();

    /** The tickets of nested endpoints that have thrown. */
    private List<Ticket> thrown = List.of();

    private @Nullable EntryMethod expected;
    private @Nullable LimitedMethod entered;
    private @Nullable CompletableFuture<?> waiting;
    private @Nullable CallOutcome outcome;

    /** Applies once the scope is closed and no method runs, unless there is an outcome by then. */
    private @Nullable CallOutcome lastOutcome;

    private int running;
    private boolean abandoned;
    private boolean closed;

    private CallScope(Kind kind, Origin origin, EntryPoint entry, @Nullable CallScope request) {
        this.kind = kind;
        this.origin = origin;
        this.entry = entry;
        this.request = request;
    }

    public static CallScope open(Origin origin, EntryPoint entry) {
        return new CallScope(Kind.ENTRY, origin, entry, null);
    }

    public static CallScope ofRequest(Origin origin, EntryPoint entry) {
        CallScope scope = open(origin, entry);
        scope.request = scope;
        return scope;
    }

    /** For a call of another protocol that this HTTP request carries. It pays no policy again, and is refused together with the request. */
    public CallScope carrying(Origin caller, EntryPoint protocol) {
        return new CallScope(Kind.ENTRY, caller, protocol, this);
    }

    /** The scope for a call from code that is made during this one. Its maker ends it. */
    public CallScope inner() {
        return new CallScope(Kind.INNER, origin, entry, null);
    }

    /** The same for a limited method that is not this scope's own. */
    public synchronized CallScope inner(LimitedMethod method) {
        return method.spec().endpoint() && request == this && !closed
                ? new CallScope(Kind.NESTED_ENDPOINT, origin, entry, this)
                : inner();
    }

    public Origin origin() {
        return origin;
    }

    public EntryPoint entry() {
        return entry;
    }

    /** Whether the call is more than a method's, so that a response may begin before its result is subscribed to. */
    public boolean hasResponse() {
        return kind != Kind.INNER;
    }

    /** The entry point is about to call this method. A request may have several in turn, such as a route filter and a route. */
    public synchronized void expect(@Nullable EntryMethod method) {
        expected = method;
        entered = null;
    }

    /** Null unless this is the method that the scope expects. */
    public synchronized @Nullable EntryMethod expected(LimitedMethod limited, Method method) {
        return expected != null && entered == null && expected.matches(limited, method) ? expected : null;
    }

    /**
     * The method is about to run, and keeps its slots until {@link #leave}, even if the call is over before that.
     *
     * @throws RateLimitExceededException if the call is over already, and its slots are gone
     */
    public void enter(LimitedMethod method) {
        Ticket late;
        synchronized (this) {
            if (abandoned) {
                throw new CancellationException();
            }
            late = holder().startRunning(tickets);
            if (late == null) {
                entered = method;
                return;
            }
        }
        RateLimitExceededException refused = new RateLimitExceededException(late.tooLate());
        abandon();
        throw refused;
    }

    /** Returns a ticket whose slot is gone instead, if there is one. */
    private synchronized @Nullable Ticket startRunning(List<Ticket> needed) {
        Ticket late = closed && running == 0 ? withSlot(needed) : null;
        running += late == null ? 1 : 0;
        return late;
    }

    /** The scope that ends this one's tickets. */
    private CallScope holder() {
        return kind == Kind.NESTED_ENDPOINT ? requireNonNull(request) : this;
    }

    /** The call has got past validation and all other interceptors. */
    public synchronized void bodyStarts() {
        estimates = List.of();
    }

    public void leave() {
        CallScope holder = holder();
        boolean over;
        synchronized (holder) {
            over = --holder.running == 0 && holder.closed;
        }
        if (over) {
            holder.endTickets();
        }
    }

    /**
     * The method will not run, so the call pays nothing; unless it has tried a wrong password meanwhile, which is what the earlier checks
     * are there to count. Once the method has been entered, this does nothing.
     */
    public void abandon() {
        List<Ticket> unused;
        CompletableFuture<?> answer;
        synchronized (this) {
            if (entered != null) {
                return;
            }
            abandoned = true;
            answer = waiting;
            estimates = List.of();
            unused = kind == Kind.ENTRY && origin.loginFailed() ? List.of() : tickets;
        }
        if (answer != null) {
            answer.cancel(false);
        }
        if (kind == Kind.ENTRY && request != null && request != this) {
            request.abandon();
        }
        unused.forEach(Ticket::release);
    }

    /** The call's outcome is known. Only the first counts. */
    public void judge(CallOutcome known) {
        synchronized (this) {
            outcome = outcome != null ? outcome : known;
        }
        endTickets();
    }

    /** The call is over, so its slots are free as soon as no method runs. */
    public void close() {
        synchronized (this) {
            closed = true;
        }
        endTickets();
    }

    /** Closes the scope. The call has this outcome, unless it has another already, or a method that still runs gives it one. */
    public void end(CallOutcome otherwise) {
        synchronized (this) {
            lastOutcome = lastOutcome != null ? lastOutcome : otherwise;
        }
        if (kind == Kind.NESTED_ENDPOINT && otherwise.isError()) {
            holder().noteThrown(tickets());
        }
        close();
    }

    /** Whether a ticket depends on an outcome that is not known yet. */
    public synchronized boolean awaitsOutcome() {
        boolean needed = false;
        for (int i = 0; i < tickets.size(); i++) {
            needed |= tickets.get(i).policy().needsOutcome() && !tickets.get(i).isReleased();
        }
        return outcome == null && (needed || !estimates.isEmpty());
    }

    public synchronized boolean hasSlot() {
        return withSlot(tickets) != null;
    }

    public synchronized boolean isRunning() {
        return running > 0;
    }

    /** Whether the method has had to wait, and has been neither entered nor abandoned since. */
    public synchronized boolean isWaiting() {
        return waiting != null && entered == null && !abandoned;
    }

    public synchronized boolean isAbandoned() {
        return abandoned;
    }

    /** What the application can settle. Closing it does nothing. */
    public CallPermit permit() {
        List<Ticket> own = kind == Kind.ENTRY ? paid() : tickets();
        synchronized (this) {
            return new CallPermit(own, entered, () -> {});
        }
    }

    private List<Ticket> paid() {
        return request == null || request == this ? tickets() : concat(request.tickets(), tickets());
    }

    /** The requests, less what has been paid already. */
    public List<LimitRequest> unpaid(List<LimitRequest> requests) {
        if (requests.isEmpty()) {
            return requests;
        }
        List<Ticket> paid = paid();
        if (paid.isEmpty()) {
            return requests;
        }
        List<LimitRequest> unpaid = new ArrayList<>(0);
        for (LimitRequest asked : requests) {
            long covered = 0;
            for (Ticket ticket : paid) {
                if (ticket.request().isForSameCallerAs(asked) && !ticket.isReleased()) {
                    covered = Math.max(covered, ticket.request().cost());
                }
            }
            if (covered < asked.cost()) {
                unpaid.add(asked.afterPaying(covered));
            }
        }
        return unpaid;
    }

    /** Call before asking the limiter. */
    void asks(boolean mustSeeEnd) {
        synchronized (this) {
            abandoned = false;
        }
        if (mustSeeEnd && hasResponse()) {
            entry.watchEnd();
        }
    }

    synchronized void waitsFor(CompletableFuture<?> answer) {
        waiting = answer;
    }

    /** Takes the tickets of an admission. If the call has been given up meanwhile, it releases them and returns false. */
    boolean add(List<Ticket> more) {
        boolean wanted;
        boolean ended;
        synchronized (this) {
            wanted = !abandoned;
            ended = closed || outcome != null;
            if (wanted) {
                tickets = concat(tickets, more);
                for (int i = 0; i < more.size(); i++) {
                    if (more.get(i).request().costKind() != LimitRequest.CostKind.FIXED) {
                        estimates = concat(estimates, List.of(more.get(i)));
                    }
                }
            }
        }
        if (!wanted) {
            more.forEach(Ticket::release);
        } else if (kind == Kind.NESTED_ENDPOINT) {
            holder().hold(more);
        } else if (ended) {
            endTickets();
        }
        return wanted;
    }

    private void hold(List<Ticket> nested) {
        synchronized (this) {
            tickets = concat(tickets, nested);
        }
        endTickets();
    }

    private synchronized void noteThrown(List<Ticket> nested) {
        thrown = concat(thrown, nested);
    }

    /** Does to the tickets whatever is due. Doing it again changes nothing. */
    private void endTickets() {
        List<Ticket> held;
        List<Ticket> unstarted;
        List<Ticket> caught;
        CallOutcome known;
        boolean over;
        synchronized (this) {
            over = closed && running == 0;
            known = outcome = outcome == null && over ? lastOutcome : outcome;
            held = kind == Kind.NESTED_ENDPOINT ? List.of() : tickets;
            unstarted = estimates;
            // If the request goes well although a nested endpoint has thrown, its status says nothing about that one.
            caught = known == null || known.isError() ? List.of() : thrown;
        }
        if (known != null) {
            // A success gets everything back, and a lockout must go by the settled cost.
            for (Ticket ticket : held) {
                if (!known.isFailure(ticket.request()) && !caught.contains(ticket)) {
                    ticket.judge(true);
                }
            }
            if (known.isError()) {
                unstarted.forEach(ticket -> ticket.settle(ticket.request().paid() == 0 ? 1 : 0));
            }
            held.forEach(ticket -> ticket.judge(false));
            held.forEach(ticket -> ticket.endWith(known.status()));
        }
        if (over) {
            held.forEach(Ticket::close);
        }
    }

    private synchronized List<Ticket> tickets() {
        return tickets;
    }

    private static @Nullable Ticket withSlot(List<Ticket> tickets) {
        for (int i = 0; i < tickets.size(); i++) {
            if (tickets.get(i).neededSlot()) {
                return tickets.get(i);
            }
        }
        return null;
    }

    private static List<Ticket> concat(List<Ticket> first, List<Ticket> second) {
        return first.isEmpty()
                ? second
                : Stream.concat(first.stream(), second.stream()).toList();
    }
}
