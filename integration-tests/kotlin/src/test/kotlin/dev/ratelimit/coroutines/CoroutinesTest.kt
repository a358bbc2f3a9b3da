package dev.ratelimit.coroutines

import dev.ratelimit.RateLimitExceededException
import dev.ratelimit.RateLimiter
import dev.ratelimit.runtime.engine.Engine
import io.quarkus.test.junit.QuarkusTest
import io.vertx.core.Context
import io.vertx.core.Vertx
import jakarta.inject.Inject
import java.util.concurrent.Executor
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.asCoroutineDispatcher
import kotlinx.coroutines.async
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.last
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.CsvSource

@QuarkusTest
class CoroutinesTest {

    @Inject lateinit var bean: Limited
    @Inject lateinit var wholeClass: WholeClass
    @Inject lateinit var limiter: RateLimiter
    @Inject lateinit var engine: Engine
    @Inject lateinit var vertx: Vertx

    @ParameterizedTest
    @CsvSource("suspend, returns", "suspend, throws", "suspend, cancelled", "flow, returns", "flow, throws", "flow, cancelled")
    fun aSlotIsHeldUntilTheWorkEnds(type: String, ending: String) = test {
        val key = type + ending
        suspend fun call(work: suspend () -> String) =
            if (type == "flow") bean.flowWithSlot(key, work).last() else bean.withSlot(key, work)
        val started = CompletableDeferred<Unit>()
        val result = CompletableDeferred<String>()
        val first = async {
            runCatching {
                call {
                    started.complete(Unit)
                    result.await()
                }
            }
        }
        started.await()

        assertThat(failureOf { call { "second" } }).isInstanceOf(RateLimitExceededException::class.java)
        when (ending) {
            "returns" -> {
                result.complete("done")
                assertThat(first.await().getOrNull()).isEqualTo("done")
            }
            "throws" -> {
                result.completeExceptionally(IllegalStateException("Broken"))
                assertThat(first.await().exceptionOrNull()).hasMessage("Broken")
            }
            else -> first.cancelAndJoin()
        }
        assertThat(call { "third" }).isEqualTo("third")
    }

    @Test
    fun eachCollectionOfAFlowIsACallAndMayStopEarly() = test {
        val flow = bean.flowWithSlot("early") { "last" }
        assertThat(flow.first()).isEqualTo("first")
        assertThat(flow.toList()).containsExactly("first", "last")

        val metered = bean.settleInFlow("collected", 3)
        assertThat(used("metered", "collected")).isZero()
        repeat(2) { metered.toList() }
        assertThat(used("metered", "collected")).isEqualTo(6)
    }

    @Test
    fun theCollectorOfAFlowIsOutsideItsCall() = test {
        val seen = bean.flowWithSlot("outside") { "last" }.map { failureOf { limiter.currentPermit() } }.toList()
        assertThat(seen).hasSize(2).hasOnlyElementsOfType(IllegalStateException::class.java)
    }

    @Test
    fun anExceptionAfterASuspensionIsAFailure() = test {
        repeat(4) { bean.guess("user", true) }
        repeat(2) {
            assertThat(failureOf { bean.guess("user", false) }).isInstanceOf(IllegalArgumentException::class.java)
        }
        assertThat(failureOf { bean.guess("user", true) }).isInstanceOf(RateLimitExceededException::class.java)
    }

    /** The waiter and the test share one thread, so the test goes on only if the waiter does not block it. */
    @Test
    fun aWaiterLeavesItsEventLoopFreeAndItsPlaceWhenCancelled() = test {
        withContext(eventLoop()) {
            bean.hourly("queue")
            val waiter = async(start = UNDISPATCHED) { bean.hourly("queue") }
            assertThat(engine.limiter().waiting("hourly")).isEqualTo(1)
            assertThat(Context.isOnEventLoopThread()).isTrue()
            waiter.cancelAndJoin()
            assertThat(engine.limiter().waiting("hourly")).isZero()
        }
    }

    /** The second call of each pair waits in the queue. */
    @Test
    fun aCoroutineResumesOnItsOwnDispatcher() = test {
        for ((key, dispatcher) in mapOf("test" to coroutineContext, "loop" to eventLoop())) {
            withContext(dispatcher) {
                val own = Thread.currentThread()
                repeat(2) {
                    assertThat(bean.threads(key) + Thread.currentThread()).containsOnly(own)
                }
                repeat(2) {
                    bean.tailCall("tail of $key")
                    assertThat(Thread.currentThread()).isSameAs(own)
                }
            }
        }
    }

    @Test
    fun eachCallHasItsOwnPermitAfterASuspension() = test {
        listOf(async { bean.settleLater("a", 4) }, async { bean.settleLater("b", 7) }).forEach { it.await() }

        assertThat(listOf(used("metered", "a"), used("metered", "b"))).containsExactly(4, 7)
        assertThat(failureOf { limiter.currentPermit() }).isInstanceOf(IllegalStateException::class.java)
    }

    @Test
    fun anAnnotationOnTheClassChargesASelfCallOnce() = test {
        repeat(2) { assertThat(wholeClass.outer()).isEqualTo("xx") }
        assertThat(failureOf { wholeClass.inner() }).isInstanceOf(RateLimitExceededException::class.java)
    }

    private fun test(body: suspend CoroutineScope.() -> Unit) = runBlocking { withTimeout(10_000, body) }

    private suspend fun failureOf(call: suspend () -> Any) = runCatching { call() }.exceptionOrNull()

    private fun used(policy: String, key: String) = limiter.policy(policy).key(key).peekAndAwait().used()

    private fun eventLoop() = vertx.orCreateContext.let { context ->
        Executor { task -> context.runOnContext { task.run() } }.asCoroutineDispatcher()
    }
}
