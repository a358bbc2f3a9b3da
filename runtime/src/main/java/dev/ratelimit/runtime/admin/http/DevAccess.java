package dev.ratelimit.runtime.admin.http;

import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;

/** Lets through the requests that may reach the Dev UI. There is such a bean only in dev mode, where it takes the place of a login. */
public interface DevAccess extends Handler<RoutingContext> {}
