package dev.ratelimit.bench.app;

import com.sun.management.ThreadMXBean;
import dev.ratelimit.RateLimited;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.lang.management.ManagementFactory;
import java.util.stream.LongStream;

/** One endpoint with no limit and under each policy. Most do no work, so nothing hides the limiter's cost. */
@Path("/")
@NonBlocking
public class Twins {
    private static final String BODY = "hello";
    private static final long WORK_NANOS = 1_000_000;

    @GET
    @Path("plain")
    public String plain() {
        return BODY;
    }

    @GET
    @Path("limited")
    @RateLimited("limited")
    public String limited() {
        return BODY;
    }

    @GET
    @Path("fair")
    @RateLimited("fair")
    public String fair() {
        return BODY;
    }

    @GET
    @Path("refused")
    @RateLimited("refused")
    public String refused() {
        return BODY;
    }

    @GET
    @Path("monthly")
    @RateLimited("monthly")
    public String monthly() {
        return BODY;
    }

    @GET
    @Path("work/plain")
    public String workPlain() {
        return work();
    }

    @GET
    @Path("work/limited")
    @RateLimited("limited")
    public String workLimited() {
        return work();
    }

    /** The bytes that the running threads have allocated. */
    @GET
    @Path("allocated")
    public long allocated() {
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        return LongStream.of(threads.getThreadAllocatedBytes(threads.getAllThreadIds()))
                .sum();
    }

    /** Counts processor time, since a thread that waits for a core does no work. */
    private static String work() {
        var threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + WORK_NANOS;
        while (threads.getCurrentThreadCpuTime() < end) {
            Thread.onSpinWait();
        }
        return BODY;
    }
}
