package dev.ratelimit.classic;

import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.RequestScoped;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What the filter leaves in the request scope. */
@RequestScoped
public class Visitor {

    static final Set<String> ENDED = ConcurrentHashMap.newKeySet();

    private String name = "nobody";

    String name() {
        return name;
    }

    void name(String name) {
        this.name = name;
    }

    @PreDestroy
    void end() {
        ENDED.add(name);
    }
}
