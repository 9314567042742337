package latticard;

/** Small steps on shorts. None branches on a value. */
final class Bits {
    private Bits() {}

    /** Field number `index`, of 9 to 15 bits, in a little-endian packing. */
    static short field(byte[] packed, short index, short width) {
        short position = (short) (index * width);
        short shift = (short) (position & 7);
        short at = (short) (position >> 3);
        short value = (short) ((packed[at] & 0xFF) >> shift);
        value |= (short) ((packed[(short) (at + 1)] & 0xFF) << (short) (8 - shift));
        if ((short) (shift + width) > 16) {
            value |= (short) (packed[(short) (at + 2)] << (short) (16 - shift));
        }
        return (short) (value & ((1 << width) - 1));
    }

    static short bit(byte[] packed, short at, short index) {
        return (short) (packed[(short) (at + (index >> 3))] >> (index & 7) & 1);
    }

    /** -1 if a is below b, and else 0. Their difference must fit a short. */
    static short isBelow(short a, short b) {
        return (short) ((short) (a - b) >> 15);
    }

    static short min(short a, short b) {
        return (short) (b + ((a - b) & isBelow(a, b)));
    }

    static short abs(short value) {
        short sign = (short) (value >> 15);
        return (short) ((value ^ sign) - sign);
    }

    /** From [-modulus, modulus) into [0, modulus). */
    static short lift(short value, short modulus) {
        return (short) (value + (modulus & value >> 15));
    }

    static boolean areEqual(byte[] a, short aAt, byte[] b, short bAt, short length) {
        byte difference = 0;
        for (short i = 0; i < length; i++) {
            difference |= (byte) (a[(short) (aAt + i)] ^ b[(short) (bAt + i)]);
        }
        return difference == 0;
    }
}
