package dev.ratelimit.manual;

import dev.ratelimit.PlanUsage;
import dev.ratelimit.QuotaThreshold;
import dev.ratelimit.RateLimiter;
import io.quarkus.mailer.Mail;
import io.quarkus.mailer.Mailer;
import io.quarkus.scheduler.Scheduled;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.sql.Timestamp;
import javax.sql.DataSource;

@ApplicationScoped
public class Invoices {
    @Inject
    RateLimiter limiter;

    @Inject
    Mailer mailer;

    @Inject
    DataSource database;

    void warn(@ObservesAsync QuotaThreshold event) {
        String subject = "You have used " + event.percent() + "% of your plan";
        mailer.send(Mail.withText(event.keys().get(0) + "@example.com", subject, event.limit()));
    }

    @Scheduled(cron = "0 0 3 * * ?")
    void recordLastPeriod() throws SQLException {
        try (var connection = database.getConnection();
                var customers = connection.prepareStatement("SELECT customer FROM subscription");
                var save = connection.prepareStatement("MERGE INTO invoice KEY (customer, ended) VALUES (?, ?, ?)")) {
            for (var row = customers.executeQuery(); row.next(); ) {
                PlanUsage usage = limiter.policy("saas").key(row.getString(1)).peekAllAndAwait();
                for (PlanUsage.OfLimit limit : usage.limits()) {
                    if (limit.periodStart() != null) { // Only a quota has periods.
                        save.setString(1, row.getString(1));
                        save.setTimestamp(2, Timestamp.from(limit.periodStart()));
                        save.setLong(3, limit.previousUsed());
                        save.executeUpdate();
                    }
                }
            }
        }
    }
}
