package dev.ratelimit.faults;

import dev.ratelimit.Caller;
import dev.ratelimit.Plan;
import dev.ratelimit.PlanResolver;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Lets a year renew at 09:30 on a day that is months away, so that no period ends during a test. */
@Singleton
@Identifier("renewal")
public class Renewal implements PlanResolver {
    @Override
    public Uni<@Nullable Plan> plan(Caller caller) {
        Instant start = OffsetDateTime.now(ZoneOffset.UTC)
                .minusMonths(3)
                .withDayOfMonth(15)
                .truncatedTo(ChronoUnit.DAYS)
                .withHour(9)
                .withMinute(30)
                .toInstant();
        return Uni.createFrom().<@Nullable Plan>item(Plan.named("usual").renewingFrom(start));
    }
}
