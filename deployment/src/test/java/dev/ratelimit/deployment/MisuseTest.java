package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import dev.ratelimit.NotRateLimited;
import dev.ratelimit.RateLimited;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.annotation.PostConstruct;
import jakarta.enterprise.context.ApplicationScoped;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MisuseTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("")
            .assertException(failure -> assertThat(Apps.messages(failure))
                    .contains(
                            "Bad#hidden(): a private method",
                            "Bad#zero(): cost=0",
                            "Bad#both(): cost and costFrom",
                            "Bad#needlessDefault(): defaultCost is for",
                            "Bad#negativeDefault(): defaultCost=-1",
                            "Bad#contradiction(): it has both",
                            "Bad#twice(): policy 'a' is named twice",
                            "Bad#upper(): 'API' is not a policy name",
                            "Bad#unknownParameter(): keyFrom names 'usr', but the parameters are [user]",
                            "Bad#unknownField(): keyFrom=\"thing.nme\"",
                            "Bad#noText(): keyFrom=\"thing\"",
                            "Bad#textCost(): costFrom=\"thing.name\" is a java.lang.String",
                            "Bad#bareWait(): maxWait=\"5\": '5' has no unit",
                            "Bad#start(): the container calls",
                            "NoBean#run(): no CDI bean",
                            "Unimplemented#run(): no CDI bean",
                            "Empty: the class has no method",
                            "Limited: it cannot be used on another annotation"));

    public static class Thing {
        public String name;
    }

    @ApplicationScoped
    public static class Bad {
        @SuppressWarnings("unused")
        @RateLimited
        private void hidden() {}

        @RateLimited(cost = 0)
        void zero() {}

        @RateLimited(cost = 2, costFrom = "n")
        void both(int n) {}

        @RateLimited(defaultCost = 2)
        void needlessDefault() {}

        @RateLimited(costFrom = "n", defaultCost = -1)
        void negativeDefault(int n) {}

        @RateLimited
        @NotRateLimited
        void contradiction() {}

        @RateLimited("a")
        @RateLimited("a")
        void twice() {}

        @RateLimited("API")
        void upper() {}

        @RateLimited(keyFrom = "usr")
        void unknownParameter(String user) {}

        @RateLimited(keyFrom = "thing.nme")
        void unknownField(Thing thing) {}

        @RateLimited(keyFrom = "thing")
        void noText(Thing thing) {}

        @RateLimited(costFrom = "thing.name")
        void textCost(Thing thing) {}

        @RateLimited(maxWait = "5")
        void bareWait() {}

        @RateLimited
        @PostConstruct
        void start() {}
    }

    public static class NoBean {
        @RateLimited
        void run() {}
    }

    public interface Unimplemented {
        @RateLimited
        void run();
    }

    @ApplicationScoped
    @RateLimited
    public static class Empty {}

    @RateLimited
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Limited {}

    @Test
    void allMisusesAreReportedInOneBuildFailure() {
        fail("The build should have failed");
    }
}
