package dev.ratelimit.coroutines

import dev.ratelimit.RateLimited
import dev.ratelimit.RateLimiter
import jakarta.enterprise.context.ApplicationScoped
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow

/** Each function runs the work that a test gives it. */
@ApplicationScoped
class Limited(private val limiter: RateLimiter) {

    @RateLimited("slot", keyFrom = "key")
    suspend fun withSlot(key: String, work: suspend () -> String): String {
        delay(1)
        return work()
    }

    @RateLimited("slot", keyFrom = "key")
    fun flowWithSlot(key: String, work: suspend () -> String): Flow<String> = flow {
        delay(1)
        emit("first")
        emit(work())
    }

    @RateLimited("guess", keyFrom = "key")
    suspend fun guess(key: String, right: Boolean) {
        delay(1)
        require(right)
    }

    @RateLimited("hourly", keyFrom = "key")
    suspend fun hourly(key: String): String = key

    @RateLimited("paced", keyFrom = "key")
    suspend fun threads(key: String): List<Thread> {
        val first = Thread.currentThread()
        delay(1)
        return listOf(first, Thread.currentThread())
    }

    /** The compiler gives this function no continuation of its own. */
    @RateLimited("paced", keyFrom = "key")
    suspend fun tailCall(key: String) = delay(1)

    @RateLimited("metered", keyFrom = "key")
    suspend fun settleLater(key: String, cost: Long) {
        delay(1)
        limiter.currentPermit().settle(cost)
    }

    @RateLimited("metered", keyFrom = "key")
    fun settleInFlow(key: String, cost: Long): Flow<String> = flow {
        delay(1)
        limiter.currentPermit().settle(cost)
        emit(key)
    }
}

@ApplicationScoped
@RateLimited("whole-class")
class WholeClass {

    suspend fun outer(): String {
        val before = inner()
        delay(1)
        return before + inner()
    }

    suspend fun inner(): String {
        delay(1)
        return "x"
    }
}
