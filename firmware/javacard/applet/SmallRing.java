package latticard;

import javacard.framework.Util;

/**
 * Polynomials in `Ram.words`, modulo a prime up to 12,289. Entries are in [0, q) unless stated.
 *
 * <p>A product by a known w never needs its upper half. Write x = 256h + l in signed bytes, and let
 * W = 256w mod q. The table holds W / q and w / q to eight bits, which give the quotient of
 * hW + lw by q to within one. So the remainder lies in (-q, q), and is exact in arithmetic that
 * wraps at 16 bits. That holds for |x| up to 30,000. Nothing divides or branches on a value.
 */
final class SmallRing {
    // A table starts with these, and goes on with factors of FACTOR shorts: W, w and the fractions.
    private static final short N = 0;
    private static final short Q = 1;
    private static final short BITS = 2;
    private static final short RECIPROCAL = 3; // of q, in units of 2^-(8 + its shift)
    private static final short RECIPROCAL_SHIFT = 4;
    private static final short FACTOR = 4;
    private static final short ONE = 5;
    private static final short TWO_TO_THE_14 = ONE + FACTOR;
    private static final short INVERSE_OF_N = TWO_TO_THE_14 + FACTOR; // in place of twiddle 0
    private static final short TWIDDLES = INVERSE_OF_N;

    final short n;
    final short q;
    final short bits;
    final short packedBytes;
    private final short[] table;

    SmallRing(short[] table) {
        this.table = table;
        n = table[N];
        q = table[Q];
        bits = table[BITS];
        packedBytes = (short) ((n >> 3) * bits);
    }

    /** Natural order in, bit-reversed order out. Takes any entries within 2q of zero. */
    void forward(short at) {
        short factor = TWIDDLES;
        short end = (short) (at + n);
        for (short span = (short) (n >> 1); span > 0; span >>= 1) {
            for (short start = at; start < end; start += (short) (span << 1)) {
                factor += FACTOR;
                forwardBlock(start, span, factor);
            }
        }
        scale(at, ONE);
    }

    void inverse(short at) {
        short factor = (short) (TWIDDLES + FACTOR * n);
        short end = (short) (at + n);
        for (short span = 1; span < n; span <<= 1) {
            for (short start = at; start < end; start += (short) (span << 1)) {
                factor -= FACTOR;
                inverseBlock(start, span, factor);
            }
        }
        scale(at, INVERSE_OF_N);
    }

    /** to += sign * x * y entry by entry, for a y of big-endian shorts. */
    void accumulate(short to, short sign, short x, byte[] y, short yAt) {
        short[] words = Ram.words;
        short offset = sign > 0 ? q : 0;
        for (short end = (short) (to + n); to < end; to++, x++, yAt += 2) {
            short term = (short) (sign * product(words[x], Util.getShort(y, yAt)) - offset);
            words[to] = Bits.lift((short) (words[to] + term), q);
        }
    }

    short product(short x, short y) {
        short xHigh = (short) (x >> 7);
        short yHigh = (short) (y >> 7);
        short middle = (short) (xHigh * (y & 127) + yHigh * (x & 127));
        // x * y = high * 2^14 + low, with low in [-2^14, 2^14).
        short high = (short) (xHigh * yHigh + (middle >> 7) + 1);
        short low = (short) (x * y - (high << 14));
        return Bits.lift(times((short) (times(high, TWO_TO_THE_14) + low), ONE), q);
    }

    /** From [0, q) into [-(q - 1) / 2, (q - 1) / 2]. */
    short centre(short value) {
        return (short) (value - (q & Bits.isBelow((short) (q >> 1), value)));
    }

    /** Reads a packed polynomial from `Ram.bytes`. Its entries may be q or more. */
    void unpack(short to) {
        for (short i = 0; i < n; i++) {
            Ram.words[(short) (to + i)] = Bits.field(Ram.bytes, i, bits);
        }
    }

    /** For a public polynomial. */
    boolean isReduced(short at) {
        for (short end = (short) (at + n); at < end; at++) {
            if (Ram.words[at] >= q) {
                return false;
            }
        }
        return true;
    }

    void load(short to, byte[] from, short at) {
        for (short end = (short) (to + n); to < end; to++, at += 2) {
            Ram.words[to] = Util.getShort(from, at);
        }
    }

    private void scale(short at, short factor) {
        short[] words = Ram.words;
        for (short end = (short) (at + n); at < end; at++) {
            words[at] = Bits.lift(times(words[at], factor), q);
        }
    }

    private short times(short x, short factor) {
        short[] t = table;
        byte low = (byte) x;
        short high = (short) ((short) (x - low) >> 8);
        short fraction = (short) (high * t[(short) (factor + 2)] + low * t[(short) (factor + 3)]);
        short quotient = (short) ((short) (fraction + 127) >> 8);
        return (short) (high * t[factor] + low * t[(short) (factor + 1)] - q * quotient);
    }

    // The two blocks repeat `times`, with the factor in locals. They bring the other operand
    // below 1.1q + 256 by a rougher quotient, so no entry passes 2.2q + 512.

    private void forwardBlock(short i, short span, short factor) {
        short[] a = Ram.words;
        short modulus = q;
        short reciprocal = table[RECIPROCAL];
        short shift = table[RECIPROCAL_SHIFT];
        short wHigh = table[factor];
        short wLow = table[++factor];
        short fHigh = table[++factor];
        short fLow = table[++factor];
        short end = (short) (i + span);
        do {
            short j = (short) (i + span);
            short x = a[j];
            byte low = (byte) x;
            x = (short) ((short) (x - low) >> 8);
            x = (short) (x * wHigh + low * wLow
                    - modulus * ((short) (x * fHigh + low * fLow + 127) >> 8));
            short y = a[i];
            y -= modulus * ((short) ((y >> 8) * reciprocal) >> shift);
            a[j] = (short) (y - x);
            a[i] = (short) (y + x);
        } while (++i < end);
    }

    private void inverseBlock(short i, short span, short factor) {
        short[] a = Ram.words;
        short modulus = q;
        short reciprocal = table[RECIPROCAL];
        short shift = table[RECIPROCAL_SHIFT];
        short wHigh = table[factor];
        short wLow = table[++factor];
        short fHigh = table[++factor];
        short fLow = table[++factor];
        short end = (short) (i + span);
        do {
            short j = (short) (i + span);
            short x = a[j];
            short y = a[i];
            short sum = (short) (x + y);
            a[i] = (short) (sum - modulus * ((short) ((sum >> 8) * reciprocal) >> shift));
            x -= y;
            byte low = (byte) x;
            x = (short) ((short) (x - low) >> 8);
            a[j] = (short) (x * wHigh + low * wLow
                    - modulus * ((short) (x * fHigh + low * fLow + 127) >> 8));
        } while (++i < end);
    }
}
