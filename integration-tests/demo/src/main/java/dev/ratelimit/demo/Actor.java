package dev.ratelimit.demo;

/** Somebody who calls the shop at a steady rate. */
record Actor(String name, int perSecond, boolean rotatesAccounts) {

    static final Actor A = new Actor("A", 25, false);
    static final Actor B = new Actor("B", 25, false);
    static final Actor ATTACKER = new Actor("attacker", 150, false);
    static final Actor ROTATING_ATTACKER = new Actor("attacker", 150, true);

    String account(int request) {
        return rotatesAccounts ? name + "-" + request : name;
    }
}
