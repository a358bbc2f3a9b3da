package dev.ratelimit.runtime.limiter;

/** Ends an admitted call as its scope would. */
public final class Endings {

    private Endings() {}

    public static void succeed(LimitResult.Admitted call) {
        call.tickets().forEach(ticket -> ticket.judge(true));
    }

    /** A call that has not succeeded by now has failed. */
    public static void end(LimitResult.Admitted call) {
        call.tickets().forEach(ticket -> ticket.judge(false));
        call.tickets().forEach(Ticket::close);
    }
}
