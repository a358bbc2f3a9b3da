package dev.ratelimit.runtime.entry;

import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.InvalidCallException;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.OneNode;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Mode;
import dev.ratelimit.runtime.policy.PolicyRegistry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitedMethodsTest {
    private static final MethodSpec.Path FIRST = new MethodSpec.Path("name", 0, List.of());
    private static final MethodSpec.Path SECOND = new MethodSpec.Path("tokens", 1, List.of());

    private final PolicyRegistry policies = new PolicyRegistry(List.of(
            Rules.of("api", "10/h", "unlimited").policy(),
            Rules.of("by-ip", "10/h", "unlimited", "key=ip").policy(),
            Rules.of("by-path", "10/h", "unlimited", "paths=/*").policy()));

    private LimitedMethods methods(String policy, MethodSpec.Path keyFrom, MethodSpec.Path costFrom) {
        MethodSpec.Annotation annotation = new MethodSpec.Annotation(policy, 1, Limit.FOREVER, keyFrom, costFrom);
        String id = MethodSpec.id(CharSequence.class.getName(), "length", List.of());
        return new LimitedMethods(
                List.of(new MethodSpec(id, MethodSpec.Role.OTHER, false, List.of(annotation), Map.of())), policies);
    }

    private static LimitRequest request(LimitedMethods methods, Object... arguments) {
        return methods.all()
                .iterator()
                .next()
                .requests(CallScope.open(Origin.NOWHERE, EntryPoint.NONE), arguments, annotation -> true)
                .get(0);
    }

    @Test
    void aMethodIsFoundThroughTheClassThatImplementsIt() throws NoSuchMethodException {
        LimitedMethods methods = methods("api", null, null);
        assertThat(methods.find(String.class, String.class.getMethod("length")).policyNames())
                .containsExactly("api");
        assertThat(methods.find(String.class, String.class.getMethod("isBlank")))
                .isNull();
    }

    @Test
    void keyAndCostComeFromTheArguments() {
        LimitedMethods methods = methods("api", FIRST, SECOND);
        assertThat(request(methods, Optional.of("ann"), 7))
                .matches(request ->
                        request.cost() == 7 && request.hints().argument().equals("ann"));
        assertThat(methods.keySources(policies.get("api")))
                .map(KeySource::written)
                .containsExactly("argument");
        assertThatThrownBy(() -> request(methods, "ann", 0))
                .isInstanceOf(InvalidCallException.class)
                .hasMessageContaining("'tokens'");
    }

    @Test
    void aReplacedPolicyAppliesFromTheNextCallAndItsBucketsCarryOn() {
        OneNode node = new OneNode();
        LimitedMethods methods = methods("api", FIRST, SECOND);
        node.permit(request(methods, "ann", 3));

        policies.replace(policies.get("api").with(Rules.limits("4/h"), null, Mode.ENFORCE));
        assertThat(node.now(request(methods, "ann", 2))).isInstanceOf(LimitResult.Refused.class);
        assertThat(node.now(request(methods, "ann", 1))).isInstanceOf(LimitResult.Admitted.class);

        policies.replace(policies.get("api").with(Rules.limits("4/h"), null, Mode.SHADOW));
        assertThat(node.now(request(methods, "ann", 0))).isInstanceOf(LimitResult.Admitted.class);
    }

    @ParameterizedTest
    @CsvSource({"nope, policies.nope.per-key=10/s", "by-ip, does not include 'argument'", "by-path, Use two policies"})
    void anAnnotationThatCannotTakeEffectIsNamedWithItsCure(String policy, String cure) {
        assertThatThrownBy(() -> methods(policy, FIRST, null)).hasMessageContainingAll("CharSequence#length", cure);
    }
}
