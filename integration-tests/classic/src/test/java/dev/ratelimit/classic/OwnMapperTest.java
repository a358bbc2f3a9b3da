package dev.ratelimit.classic;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimitExceededException;
import io.quarkus.arc.profile.IfBuildProfile;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.QuarkusTestProfile;
import io.quarkus.test.junit.TestProfile;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@QuarkusTest
@TestProfile(OwnMapperTest.WithMapper.class)
class OwnMapperTest {

    public static class WithMapper implements QuarkusTestProfile {
        @Override
        public String getConfigProfile() {
            return "own-mapper";
        }
    }

    @Provider
    @IfBuildProfile("own-mapper")
    public static class Mapper implements ExceptionMapper<RateLimitExceededException> {
        @Override
        public Response toResponse(RateLimitExceededException refused) {
            return Response.status(420)
                    .entity("Too much " + refused.refusal().policy())
                    .build();
        }
    }

    @ParameterizedTest
    @CsvSource({"/method/plain, two", "/argument/uni?name=ann, named"})
    void theApplicationsMapperReplacesTheProblem(String path, String policy) {
        given().get(path).then().statusCode(200);
        given().get(path).then().statusCode(200);

        var refused = given().get(path);

        assertThat(refused.statusCode()).isEqualTo(420);
        assertThat(refused.asString()).isEqualTo("Too much " + policy);
    }
}
