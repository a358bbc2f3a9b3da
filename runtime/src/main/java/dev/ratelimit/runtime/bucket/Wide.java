package dev.ratelimit.runtime.bucket;

import java.math.BigInteger;

/** Products that may need more than 64 bits. Results saturate at {@link Limit#FOREVER}. */
final class Wide {

    private Wide() {}

    static boolean fits(long a, long b) {
        return Math.multiplyHigh(a, b) == 0 && Long.compareUnsigned(a * b, Limit.FOREVER) < 0;
    }

    /** (a × b + c) / divisor, rounded up. No argument is negative. */
    static long divideUp(long a, long b, long c, long divisor) {
        if (fits(a, b)) {
            return Math.min(Limit.FOREVER, (a * b + c + divisor - 1) / divisor);
        }
        return saturate(product(a, b).add(BigInteger.valueOf(c + divisor - 1)).divide(BigInteger.valueOf(divisor)));
    }

    static BigInteger product(long a, long b) {
        return BigInteger.valueOf(a).multiply(BigInteger.valueOf(b));
    }

    static long saturate(BigInteger value) {
        return value.min(BigInteger.valueOf(Limit.FOREVER)).longValue();
    }
}
