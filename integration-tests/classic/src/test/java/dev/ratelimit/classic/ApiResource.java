package dev.ratelimit.classic;

public class ApiResource implements Api {

    @Override
    public String limited() {
        return "ok";
    }
}
