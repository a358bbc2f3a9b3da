package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.entry.MethodSpec;
import dev.ratelimit.runtime.policy.Mode;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.QuotaStyle;
import dev.ratelimit.runtime.store.OnStoreFailure;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.smallrye.openapi.OpenApiFilter;
import io.smallrye.config.SmallRyeConfig;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.media.Schema.SchemaType;
import org.eclipse.microprofile.openapi.models.responses.APIResponse;
import org.eclipse.microprofile.openapi.models.responses.APIResponses;

/**
 * Adds refusals and quota fields to the OpenAPI operations that are limited, and leaves alone what the application has
 * described itself. It reads the configuration for itself, because the build runs it too, for the schema that it stores.
 */
@OpenApiFilter(stages = OpenApiFilter.RunStage.RUNTIME_STARTUP)
public class OpenApiResponses implements OASFilter {

    @Override
    public void filterOpenAPI(OpenAPI document) {
        if (document.getPaths() == null || document.getPaths().getPathItems() == null) {
            return;
        }
        SmallRyeConfig config = ConfigProvider.getConfig().unwrap(SmallRyeConfig.class);
        List<Policy> enforced = enforced(config);
        String root = HttpLayout.of(config).root();
        Map<String, PathScope> scopes = enforced.stream()
                .filter(policy -> !policy.paths().isEmpty())
                .collect(Collectors.toMap(Policy::name, policy -> PathScope.of(policy, root)));
        document.getPaths()
                .getPathItems()
                .forEach((path, item) -> item.getOperations().forEach((method, operation) -> {
                    List<?> annotated = operation.getExtension(MethodSpec.OPENAPI_POLICIES) instanceof List<?> names
                            ? names
                            : List.of();
                    operation.removeExtension(MethodSpec.OPENAPI_POLICIES);
                    for (Policy policy : enforced) {
                        PathScope scope = scopes.get(policy.name());
                        if (annotated.contains(policy.name())
                                || (scope != null && scope.matches(method.name(), Set.of(PathSpellings.trim(path))))) {
                            describe(operation, policy);
                        }
                    }
                }));
    }

    /** A configuration that is complete only at run time cannot be read by the build. Start-up reports real mistakes. */
    private static List<Policy> enforced(SmallRyeConfig config) {
        try {
            Settings settings = Settings.read(config);
            return settings.policies().values().stream()
                    .filter(policy -> settings.enabled() && policy.mode() == Mode.ENFORCE)
                    .toList();
        } catch (ConfigurationException incomplete) {
            return List.of();
        }
    }

    private static void describe(Operation operation, Policy policy) {
        if (operation.getResponses() == null) {
            operation.setResponses(OASFactory.createAPIResponses());
        }
        APIResponses responses = operation.getResponses();
        String refused = String.valueOf(policy.status());
        addProblem(responses, refused, "A rate limit refused the request");
        addHeader(
                responses.getAPIResponse(refused),
                QuotaFields.RETRY_AFTER,
                SchemaType.INTEGER,
                "Seconds until the request would pass; absent if waiting will not help");
        if (policy.perKey() != null) {
            responses.getAPIResponses().forEach((status, response) -> {
                if (status.startsWith("2") || status.equals(refused)) {
                    addQuotaFields(response, policy.headers());
                }
            });
        }
        if (policy.onStoreFailure() == OnStoreFailure.REJECT) {
            addProblem(responses, "503", "The rate limit cannot be checked at the moment");
        }
    }

    private static void addQuotaFields(APIResponse response, Set<QuotaStyle> styles) {
        if (styles.contains(QuotaStyle.DRAFT_10)) {
            addHeader(
                    response,
                    QuotaFields.POLICY,
                    SchemaType.STRING,
                    "The caller's burst, quota or concurrent calls (q), and the seconds in which they return (w). A quota includes its grants and overage");
            addHeader(
                    response,
                    QuotaFields.QUOTA,
                    SchemaType.STRING,
                    "What can still pass (r), overage included, and the seconds until the next token returns or the quota starts again (t)");
        }
        boolean sinceEpoch = styles.contains(QuotaStyle.X_RATELIMIT_EPOCH);
        if (sinceEpoch || styles.contains(QuotaStyle.X_RATELIMIT)) {
            addHeader(response, QuotaFields.X_LIMIT, SchemaType.INTEGER, "The caller's burst");
            addHeader(response, QuotaFields.X_REMAINING, SchemaType.INTEGER, "The tokens left");
            addHeader(
                    response,
                    QuotaFields.X_RESET,
                    SchemaType.INTEGER,
                    sinceEpoch
                            ? "When the next token returns, in seconds since 1970"
                            : "Seconds until the next token returns");
        }
    }

    private static void addProblem(APIResponses responses, String status, String description) {
        if (!responses.hasAPIResponse(status)) {
            Schema problem = schema(SchemaType.OBJECT).addProperty("status", schema(SchemaType.INTEGER));
            Stream.of("type", "title", "detail", "policy", "kind")
                    .forEach(name -> problem.addProperty(name, schema(SchemaType.STRING)));
            responses.addAPIResponse(
                    status,
                    OASFactory.createAPIResponse()
                            .description(description)
                            .content(OASFactory.createContent()
                                    .addMediaType(
                                            Problem.MEDIA_TYPE,
                                            OASFactory.createMediaType().schema(problem))));
        }
    }

    private static void addHeader(APIResponse response, CharSequence header, SchemaType type, String description) {
        String name = header.toString();
        if (response.getRef() == null
                && (response.getHeaders() == null || !response.getHeaders().containsKey(name))) {
            response.addHeader(
                    name, OASFactory.createHeader().description(description).schema(schema(type)));
        }
    }

    private static Schema schema(SchemaType type) {
        return OASFactory.createSchema().addType(type);
    }
}
