package dev.ratelimit.deployment;

import dev.ratelimit.runtime.devui.DevUiHosts;
import dev.ratelimit.runtime.devui.RateLimitJsonRpc;
import dev.ratelimit.runtime.http.HttpLayout;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.IsLocalDevelopment;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.BuildSteps;
import io.quarkus.devui.spi.JsonRPCProvidersBuildItem;
import io.quarkus.devui.spi.page.CardPageBuildItem;
import io.quarkus.devui.spi.page.Page;
import io.quarkus.devui.spi.page.WebComponentPageBuilder;
import java.util.Locale;

/** Adds the Dev UI's pages. */
@BuildSteps(onlyIf = IsLocalDevelopment.class)
class DevUiProcessor {

    @BuildStep
    CardPageBuildItem card() {
        CardPageBuildItem card = new CardPageBuildItem();
        card.addPage(Page.externalPageBuilder("Policies and callers")
                .url("../" + HttpLayout.ADMIN + "/")
                .doNotEmbed()
                .icon("font-awesome-solid:list-check"));
        card.addPage(page("Sizing", "calculator"));
        card.addPage(page("Simulator", "chart-area"));
        return card;
    }

    @BuildStep
    JsonRPCProvidersBuildItem methods() {
        return new JsonRPCProvidersBuildItem(RateLimitJsonRpc.class);
    }

    @BuildStep
    AdditionalBeanBuildItem access() {
        return AdditionalBeanBuildItem.unremovableOf(DevUiHosts.class);
    }

    private static WebComponentPageBuilder page(String title, String icon) {
        return Page.webComponentPageBuilder()
                .title(title)
                .icon("font-awesome-solid:" + icon)
                .componentLink("qwc-rate-limit-" + title.toLowerCase(Locale.ROOT) + ".js");
    }
}
