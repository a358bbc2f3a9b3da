package dev.ratelimit.demo;

import dev.ratelimit.harness.Bound;
import dev.ratelimit.harness.Calls;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A scene's calls, beside what its limits allow. */
record Result(Scene scene, Calls calls, Example example) {

    /** A line for each bucket that admitted more than rate x T + burst in some stretch of time T. */
    List<String> excesses() {
        Stream<String> perKey = scene.actors().stream()
                .filter(actor -> actor.accounts() == 1)
                .flatMap(actor -> excess(actor.name(), example.perKey(scene), calls.of(actor.name())));
        return Stream.concat(perKey, excess("everyone", example.global(scene), calls))
                .toList();
    }

    Calls ofAttacker() {
        return calls.of(scene.attacker().name());
    }

    Calls ofUsers() {
        return new Calls(calls.all().stream()
                .filter(call -> !call.request().caller().equals(scene.attacker().name()))
                .toList());
    }

    /** What the busiest bucket admitted, and its bound: the global one, or else the attacker's if it has only one. */
    String againstBound() {
        return example.global(scene)
                .map(bound -> against(bound, calls))
                .or(() -> example.perKey(scene)
                        .filter(bound -> scene.attacker().accounts() == 1)
                        .map(bound -> against(bound, ofAttacker())))
                .orElse("-");
    }

    private static String against(Bound bound, Calls calls) {
        return calls.admitted() + " / " + bound.allowedIn(calls.span());
    }

    private static Stream<String> excess(String who, Optional<Bound> bound, Calls calls) {
        return bound.map(limit -> limit.tightestWindow(calls)).stream()
                .filter(window -> !window.withinBound())
                .map(window -> who + ": " + window);
    }
}
