package latticard;

import static latticard.Ram.require;
import static latticard.Spec.*;

/** glp-1 identification, with the plain commitment. The response draws the masks again. */
final class Glp extends Scheme {
    private static final short N = MAX_N;
    private static final short TRITS_PER_BLOCK = 32;
    private static final short MASKS_PER_BLOCK = 8; // two bytes each, less the top bit
    private static final short FILL_BLOCKS = 16;
    private static final short GROUP_BITS = 5; // of the challenge: a place in its block, and a sign

    Glp() {
        super(GLP_1_NUMBER, (byte) (1 << USE_IDENTIFY | 1 << USE_SIGN), (byte) 2);
    }

    /** The leading base-3 digits of each block, read as a little-endian fraction. */
    void expandKey() {
        byte[] fraction = Ram.scratch();
        for (short i = 0; i < 2 * N; i++) {
            if (i % TRITS_PER_BLOCK == 0) {
                Keystream.fill((short) (i / TRITS_PER_BLOCK), (short) 1);
            }
            short carry = 0;
            for (short at = Ram.SCRATCH; at < Ram.SCRATCH + Keystream.BLOCK_BYTES; at++) {
                carry += 3 * (fraction[at] & 0xFF);
                fraction[at] = (byte) carry;
                carry >>= 8;
            }
            Ram.words[i] = (short) (carry - 1);
        }
        SparseProduct.storeSecret();
    }

    void answerPublicKey() {
        for (short i = 0; i < N; i++) {
            GlpRing.set(i, SparseProduct.secret((short) 0, i));
        }
        GlpRing.multiplyBySystem();
        for (short i = 0; i < N; i++) {
            GlpRing.finish(i, SparseProduct.secret((short) 1, i));
        }
        answerImage();
    }

    short challengeBytes(short pass) {
        return pass == 0 ? GLP_1_CHALLENGE_BYTES : 0;
    }

    void commit() {
        for (short i = 0; i < N; i++) {
            GlpRing.set(i, mask(i));
        }
        GlpRing.multiplyBySystem();
        for (short i = 0; i < N; i++) {
            GlpRing.finish(i, mask((short) (N + i)));
        }
        answerImage();
    }

    /** It stops at the first coefficient out of bounds, whose index says nothing of the key. */
    void respond(short pass) {
        for (short term = 0; term < GLP_1_CHALLENGE_WEIGHT; term++) {
            short group = 0;
            for (short bit = 0; bit < GROUP_BITS; bit++) {
                group |= Bits.bit(Ram.data, (short) 0, (short) (GROUP_BITS * term + bit)) << bit;
            }
            short exponent = (short) (N / GLP_1_CHALLENGE_WEIGHT * term + (group & 15));
            SparseProduct.setTerm(term, exponent, group > 15);
        }
        for (short i = 0; i < 2 * N; i++) {
            short half = (short) (i / N);
            short shift = SparseProduct.coefficient(half, (short) (i % N), GLP_1_CHALLENGE_WEIGHT);
            short z = (short) (mask(i) + shift);
            short field = (short) (z + GLP_1_BOUND);
            require((short) (field | GLP_1_BOUND - 1 - z) >= 0, SW_ABORTED);
            Ram.words[i] = field;
        }
        Keystream.forget();
        Answer.ofWords((short) (2 * N / 8 * GLP_1_MASK_BITS), GLP_1_MASK_BITS, GLP_1_MASK_BITS);
    }

    /** Of y1 and then y2. They must be asked for in order. */
    private static short mask(short index) {
        short place = (short) (index % (MASKS_PER_BLOCK * FILL_BLOCKS));
        if (place == 0) {
            Keystream.fill((short) (index / MASKS_PER_BLOCK), FILL_BLOCKS);
        }
        byte[] stream = Ram.scratch();
        short at = (short) (Ram.SCRATCH + 2 * place);
        return (short) (((stream[(short) (at + 1)] & 0x7F) << 8 | stream[at] & 0xFF) - GLP_1_K);
    }

    private static void answerImage() {
        short length = N / 8 * (GlpRing.LOW_BITS + GlpRing.HIGH_BITS);
        Answer.ofWords(length, GlpRing.LOW_BITS, GlpRing.HIGH_BITS);
    }
}
