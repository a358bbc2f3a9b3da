package dev.ratelimit;

import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Charges each call to a policy from {@code quarkus.rate-limit.policies}, and refuses it with {@link
 * RateLimitExceededException} when the policy's buckets have no room.
 *
 * <p>It goes on a method or class of any bean, resource interface or REST client interface. All methods that name a
 * policy share its buckets. Several on one call are all or nothing. A method's annotations replace its class's. An
 * endpoint charges each policy once per request; any other method, once per call. On a CDI stereotype, it applies
 * wherever that is written.
 */
@InterceptorBinding
@Inherited
@Documented
@Repeatable(RateLimited.List.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface RateLimited {

    /** The policy's name. */
    @Nonbinding
    String value() default "default";

    /** The tokens that a call takes. */
    @Nonbinding
    long cost() default 1;

    /** The parameter that tells callers apart, or a path into one, such as {@code "login.username"}. */
    @Nonbinding
    String keyFrom() default "";

    /** The parameter, or a path into one, that holds the cost. A cost below 1 is answered with 400, and so is a
     * missing one unless there is a {@link #defaultCost}. */
    @Nonbinding
    String costFrom() default "";

    /** The cost when the value at {@link #costFrom} is missing; 0 for none. A smaller bucket is charged its whole burst. */
    @Nonbinding
    long defaultCost() default 0;

    /** The longest that this call waits in the policy's queues, such as {@code "500ms"}; {@code "0"} never waits. */
    @Nonbinding
    String maxWait() default "";

    /** Holds repeated annotations. */
    @Inherited
    @Documented
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.TYPE})
    @interface List {
        RateLimited[] value();
    }
}
