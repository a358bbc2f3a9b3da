package dev.ratelimit.runtime.entry;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The calls that wait on behalf of one client. It keeps nothing of those that are done, however long the client stays. Any thread may use it. */
public final class WaitingCalls {

    private final Set<CompletableFuture<?>> answers = ConcurrentHashMap.newKeySet(1);
    private volatile boolean clientLeft;

    @SuppressWarnings("CollectionUndefinedEquality")
    public void add(CompletableFuture<?> answer) {
        answers.add(answer);
        answer.whenComplete((done, failure) -> answers.remove(answer));
        if (clientLeft) {
            answer.cancel(false);
        }
    }

    /** Cancels those that wait now, and any that come later. */
    public void clientLeft() {
        clientLeft = true;
        answers.forEach(answer -> answer.cancel(false));
    }
}
