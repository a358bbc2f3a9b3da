package dev.ratelimit.manual;

import dev.ratelimit.RateLimited;
import jakarta.enterprise.inject.Stereotype;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

@Stereotype
@RateLimited("saas")
@RateLimited("slots")
@Retention(RetentionPolicy.RUNTIME)
public @interface Metered {}
