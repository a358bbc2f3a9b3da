package dev.ratelimit.runtime.bucket;

import java.math.BigInteger;

/**
 * An exact number of tokens, never negative: {@code whole + part / unit}. The unit is a limit's period in nanoseconds,
 * so that any whole number of nanoseconds leaks a whole number of parts. Two levels must share a unit to be combined.
 */
public record Level(long whole, long part, long unit) {

    public static Level of(long tokens, long unit) {
        return new Level(tokens, 0, unit);
    }

    /** a × b / unit. */
    static Level ofProduct(long a, long b, long unit) {
        long whole;
        long part;
        if (Wide.fits(a, b)) {
            long product = a * b;
            whole = product < unit ? 0 : product / unit;
            part = product - whole * unit;
        } else {
            BigInteger[] divided = Wide.product(a, b).divideAndRemainder(BigInteger.valueOf(unit));
            whole = Wide.saturate(divided[0]);
            part = divided[1].longValue();
        }
        return new Level(whole, part, unit);
    }

    public long roundedUp() {
        return part == 0 ? whole : whole + 1;
    }

    Level plus(long tokens) {
        return new Level(Math.min(Limit.FOREVER, whole + tokens), part, unit);
    }

    Level plus(Level other) {
        long carry = part + other.part >= unit ? 1 : 0;
        return new Level(whole, part + other.part - carry * unit, unit).plus(other.whole + carry);
    }

    /** The difference, or zero if {@code other} is the greater. */
    Level minus(Level other) {
        long borrow = part < other.part ? 1 : 0;
        long left = whole - other.whole - borrow;
        return new Level(Math.max(0, left), left < 0 ? 0 : part - other.part + borrow * unit, unit);
    }

    Level minus(long tokens) {
        return minus(of(tokens, unit));
    }

    boolean exceeds(Level other) {
        return whole != other.whole ? whole > other.whole : part > other.part;
    }

    Level min(Level other) {
        return exceeds(other) ? other : this;
    }

    Level max(Level other) {
        return exceeds(other) ? this : other;
    }

    /** The same number in another unit, rounded up. */
    Level in(long newUnit) {
        if (newUnit == unit) {
            return this;
        }
        long newPart = Wide.divideUp(part, newUnit, 0, unit);
        return newPart == newUnit ? of(whole + 1, newUnit) : new Level(whole, newPart, newUnit);
    }

    /** This level times {@code numerator / denominator} in another unit, rounded up. */
    Level scaled(long numerator, long denominator, long newUnit) {
        BigInteger parts = Wide.product(whole, unit).add(BigInteger.valueOf(part));
        BigInteger divisor = Wide.product(unit, denominator);
        BigInteger[] divided = parts.multiply(Wide.product(numerator, newUnit))
                .add(divisor.subtract(BigInteger.ONE))
                .divide(divisor)
                .divideAndRemainder(BigInteger.valueOf(newUnit));
        return new Level(Wide.saturate(divided[0]), divided[1].longValue(), newUnit);
    }
}
