package dev.ratelimit.demo;

import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;

/** Some actors against one of the example's policies. */
interface Scene {

    String title();

    /** Also the path of the endpoint that it guards. */
    String policy();

    List<Actor> actors();

    /** The actors who have been calling for a while when the scene begins. */
    default List<Actor> regulars() {
        return List.of();
    }

    /** For how long the regulars have been calling. */
    default Duration before() {
        return Duration.ofSeconds(3);
    }

    /** What to look for in the figures. */
    String lesson();

    /** What happens once the figures are shown. */
    default void afterwards(Stage stage, Stage.Traffic traffic, PrintStream out)
            throws IOException, InterruptedException {}
}
