package dev.ratelimit.demo;

/**
 * Somebody who calls the shop at a steady rate.
 *
 * @param accounts how many it uses in turn
 */
record Actor(String name, int perSecond, int accounts) {
    static final Actor A = new Actor("A", 25, 1);
    static final Actor B = new Actor("B", 25, 1);
    static final Actor ATTACKER = new Actor("attacker", 150, 1);
    static final Actor ROTATING_ATTACKER = new Actor("attacker", 150, Integer.MAX_VALUE);
    static final Actor AGED_ATTACKER = new Actor("attacker", 150, 20);

    /** The aged accounts before their attack. */
    static final Actor QUIET_ATTACKER = new Actor("attacker", 15, 20);

    String account(int request) {
        return accounts == 1 ? name : name + "-" + request % accounts;
    }
}
