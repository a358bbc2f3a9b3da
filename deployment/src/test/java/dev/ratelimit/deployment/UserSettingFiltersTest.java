package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.SecurityContext;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.jboss.jandex.Index;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveContainerRequestContext;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveContainerRequestFilter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link UserSettingFilters} knows Quarkus's filter types and setters by name. These tests use the real ones. */
class UserSettingFiltersTest {

    private static final String HOOK = "Quarkus hook UserSettingFilters: ";

    static class StandardFilter implements ContainerRequestFilter {
        @Override
        public void filter(ContainerRequestContext request) {
            request.setSecurityContext(null);
        }
    }

    static class QuarkusRestFilter implements ResteasyReactiveContainerRequestFilter {
        @Override
        public void filter(ResteasyReactiveContainerRequestContext request) {
            request.setSecurityContext(null);
        }
    }

    static class FilterMethod {
        CurrentIdentityAssociation association;

        @ServerRequestFilter
        void filter() {
            association.setIdentity((SecurityIdentity) null);
        }
    }

    static class OtherFilter {
        @ServerRequestFilter
        void filter() {}
    }

    @ParameterizedTest
    @ValueSource(classes = {StandardFilter.class, QuarkusRestFilter.class, FilterMethod.class})
    void eachKindOfFilterThatSetsTheUserIsFound(Class<?> filter) throws IOException {
        assertThat(UserSettingFilters.existIn(Index.of(filter, ResteasyReactiveContainerRequestFilter.class)))
                .as(HOOK + "it must know the filter type and the setter that %s uses", filter.getSimpleName())
                .isTrue();
    }

    @Test
    void aFilterThatSetsNoUserIsNot() throws IOException {
        assertThat(UserSettingFilters.existIn(Index.of(OtherFilter.class))).isFalse();
    }

    @Test
    void quarkusHasNoOtherSetter() {
        assertThat(Stream.of(ResteasyReactiveContainerRequestContext.class, CurrentIdentityAssociation.class)
                        .flatMap(type -> Stream.of(type.getMethods()))
                        .filter(UserSettingFiltersTest::takesUser)
                        .map(Method::getName))
                .as(HOOK + "it must search for every method that sets the user")
                .containsOnly("setSecurityContext", "setIdentity");
    }

    private static boolean takesUser(Method method) {
        return Stream.of(method.getGenericParameterTypes())
                .map(type -> type.getTypeName())
                .anyMatch(name -> name.contains(SecurityContext.class.getName())
                        || name.contains(SecurityIdentity.class.getName()));
    }
}
