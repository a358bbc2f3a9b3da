package dev.ratelimit.it;

import jakarta.enterprise.context.RequestScoped;

/** A value that lives in the request scope. */
@RequestScoped
class RequestTag {

    private String value = "none";

    String get() {
        return value;
    }

    void set(String value) {
        this.value = value;
    }
}
