// Several tables keep equal bytes in a row from waiting for each other.
KERNEL(histogram_local)
{
    enum { BINS = 256, TABLES = 4 };
    const uint8_t *data = l->argument[0];
    uint32_t *bins = l->argument[1], counts[TABLES][BINS + 16] = {0};
    SHARE(i, VALUE(int, 2), 16)
        UNROLLED(k, 16) counts[k % TABLES][data[i + k]]++;
    for (int bin = 0; bin < BINS; bin++)
        __atomic_fetch_add(&bins[bin], counts[0][bin] + counts[1][bin] + counts[2][bin] + counts[3][bin], __ATOMIC_RELAXED);
}

INLINE longs widening_product(longs a, uint32_t b) { return (longs)INTRINSIC(mul_epu32)((bits)a, INTRINSIC(set1_epi32)(b)); }

// A word lives in the low half of a 64-bit lane, where one multiplication gives both halves of its product.
KERNEL(philox)
{
    enum { ROUNDS = 10, CHAINS = 4, ITEMS = LANES / 2 };
    uint32_t *out = l->argument[0];
    longs key[ROUNDS][2];
    for (uint32_t round = 0; round < ROUNDS; round++) {
        key[round][0] = (longs){0} + (VALUE(uint32_t, 1) + round * 0x9e3779b9);
        key[round][1] = (longs){0} + (VALUE(uint32_t, 2) + round * 0xbb67ae85);
    }
    // Items take their lanes in the order in which the unpacking below stores them.
    const words item = (words)(lane / 4 + lane / 2 % 2 * (ITEMS / 2));
    SHARE(first, l->global[0], CHAINS * ITEMS) {
        longs c[CHAINS][4] = {0};
        UNROLLED(k, CHAINS) c[k][0] = (longs)(item + (uint32_t)(first + k * ITEMS));
        UNROLLED(round, ROUNDS) UNROLLED(k, CHAINS) {
            longs p = widening_product(c[k][0], 0xd2511f53), q = widening_product(c[k][2], 0xcd9e8d57);
            c[k][0] = (longs)INTRINSIC(shuffle_epi32)((bits)q, 0xb1) ^ (c[k][1] ^ key[round][0]);
            c[k][2] = (longs)INTRINSIC(shuffle_epi32)((bits)p, 0xb1) ^ (c[k][3] ^ key[round][1]);
            c[k][1] = q, c[k][3] = p;
        }
        UNROLLED(k, CHAINS) {
            bits xy = (bits)__builtin_shuffle((words)c[k][0], (words)(c[k][1] << 32), lane + lane % 2 * LANES);
            bits zw = (bits)__builtin_shuffle((words)c[k][2], (words)(c[k][3] << 32), lane + lane % 2 * LANES);
            AT(words, out + 4 * (first + k * ITEMS)) = (words)INTRINSIC(unpacklo_epi64)(xy, zw);
            AT(words, out + 4 * (first + k * ITEMS) + LANES) = (words)INTRINSIC(unpackhi_epi64)(xy, zw);
        }
    }
}

INLINE words rotate(words x, int by) { return x >> by | x << (32 - by); }

INLINE void sha256_round(words *s, words input)
{
    words a = s[0], b = s[1], e = s[4];
    words t = s[7] + input + (s[6] ^ (e & (s[5] ^ s[6]))) + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25));
    words u = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (b ^ ((a ^ b) & (b ^ s[2])));
    UNROLLED(j, 7) s[7 - j] = s[6 - j];
    s[4] += t, s[0] = t + u;
}

// One message to a lane. The processor's SHA instructions are left alone: no compiler could use them for the kernel.
KERNEL(sha256)
{
    static const uint32_t K[64] = {
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
        0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
        0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
        0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
        0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
        0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
        0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
    static const uint32_t INITIAL[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                  0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    SHARE(first, l->global[0], LANES) {
        const words *messages = (const words *)l->argument[0] + 8 * first / LANES;
        words *digests = (words *)l->argument[1] + 8 * first / LANES, schedule[64], s[8];
        UNROLLED(i, 8) schedule[i] = messages[i], schedule[8 + i] = (words){0}, s[i] = (words){0} + INITIAL[i];
        unzip(schedule, 8);
        schedule[8] += 0x80000000, schedule[15] += 256;
        // The message schedule runs ahead, and fills the gaps in the rounds' chain of dependences.
#pragma GCC unroll 1
        for (int round = 0; round < 48; round += 8)
            UNROLLED(i, 8) {
                words *w = schedule + round + i, x = w[1], y = w[14];
                w[16] = w[0] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[9] + (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
                sha256_round(s, w[0] + K[round + i]);
            }
#pragma GCC unroll 1
        for (int round = 48; round < 64; round += 8)
            UNROLLED(i, 8) sha256_round(s, schedule[round + i] + K[round + i]);
        words digest[8];
        UNROLLED(i, 8) digest[i] = s[i] + INITIAL[i];
        zip(digest, 8);
        UNROLLED(i, 8) digests[i] = digest[i];
    }
}
