package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A write that has been sent.
 *
 * @param leases those that asked for a lease with this write, if any did
 */
record Flight(Write write, List<Pending> steps, @Nullable Leases leases) {

    /** The answer to each step, in order. A step that takes nothing is answered as a grant of nothing. */
    List<Answer> answers(Write.Result result, long holdNanos) {
        Iterator<Decision> decisions = result.decisions().iterator();
        List<Answer> answers = new ArrayList<>(steps.size());
        for (Pending step : steps) {
            Decision decision =
                    step.op instanceof Op.Take ? decisions.next() : new Decision.Granted(result.state(), 0, 0);
            if (decision instanceof Decision.Refused refused) {
                decision = new Decision.Refused(refused.state(), refused.retryAfterNanos() + holdNanos);
            }
            answers.add(new Answer(decision, write.limits(), Answer.Source.BUCKET));
        }
        return answers;
    }

    /** A charge that this write refused, or that it was asked about and would have refused. */
    @Nullable
    Charge refused(Write.Result result) {
        Iterator<Decision> decisions = result.decisions().iterator();
        for (Pending step : steps) {
            boolean refused = step.op instanceof Op.Take
                    ? decisions.next() instanceof Decision.Refused
                    : step.charge != null
                            && new Bucket(result.state(), write.limits(), write.nowNanos()).nanosUntilFits(step.charge)
                                    > 0;
            if (refused) {
                return step.charge;
            }
        }
        return null;
    }
}
