package dev.ratelimit.runtime.gate;

import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the site of a method that is called on an object, which may be of a generated subclass or a proxy. */
public final class SiteFinder {

    private final Guards guards;
    private final Map<Class<?>, Map<Method, Optional<Site>>> found = new ConcurrentHashMap<>();

    public SiteFinder(Guards guards) {
        this.guards = guards;
    }

    /** Null if the method is not limited. */
    public @Nullable Site find(Class<?> type, Method method) {
        Map<Method, Optional<Site>> methods = found.get(type);
        Optional<Site> site = methods == null ? null : methods.get(method);
        if (site == null) {
            site = nearest(type, method).filter(nearest -> !nearest.uses().isEmpty());
            found.computeIfAbsent(type, absent -> new ConcurrentHashMap<>()).put(method, site);
        }
        return site.orElse(null);
    }

    private Optional<Site> nearest(Class<?> type, Method method) {
        List<String> parameters =
                Stream.of(method.getParameterTypes()).map(Class::getName).toList();
        Deque<Class<?>> types = new ArrayDeque<>(List.of(type));
        while (!types.isEmpty()) {
            Class<?> next = types.remove();
            Site site = guards.site(SiteSpec.id(next.getName(), method.getName(), parameters));
            if (site != null) {
                return Optional.of(site);
            }
            if (next.getSuperclass() != null) {
                types.addFirst(next.getSuperclass());
            }
            types.addAll(List.of(next.getInterfaces()));
        }
        return Optional.empty();
    }
}
