package dev.ratelimit.runtime.config;

/** Text of the form {@code tag:name}. The name is empty if there is none, and may hold colons of its own. */
record Tagged(String tag, String name) {

    static Tagged of(String text) {
        String[] parts = text.split(":", 2);
        return new Tagged(parts[0].strip(), parts.length == 1 ? "" : parts[1].strip());
    }

    String requireName() {
        if (name.isEmpty()) {
            throw new IllegalArgumentException("The name is missing. Write " + tag + ":<name>.");
        }
        return name;
    }
}
