// These are good to a few units in the last place, as OpenCL asks, but know nothing of
// infinities, NaNs and denormals. A runtime has to, and pays for it.

INLINE floats exponential(floats x)
{
    const float shifter = 0x1.8p23f; // leaves the nearest integer in the sum's low bits
    x = least(most(x, splat(-86)), splat(88));
    floats shifted = x * 1.44269504f + shifter, n = shifted - shifter;
    floats r = x - n * 0.693145752f - n * 1.42860682e-6f;
    floats p = 1 + r * (1 + r * (0.5f + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720))))));
    return (floats)((words)p + ((words)shifted << 23));
}

INLINE floats logarithm(floats x)
{
    ints exponent = ((ints)x - (ints)splat(0.70710678f)) >> 23;
    floats m = (floats)((words)x - ((words)exponent << 23)), s = (m - 1) / (m + 1), ss = s * s;
    return __builtin_convertvector(exponent, floats) * 0.693147181f +
           s * (2 + ss * (2.0f / 3 + ss * (2.0f / 5 + ss * (2.0f / 7 + ss * (2.0f / 9)))));
}

INLINE floats normal_cdf(floats d)
{
    floats k = 1 / (1 + 0.2316419f * (floats)((words)d & 0x7fffffff));
    floats poly = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    floats tail = 0.3989422804f * poly * exponential(-0.5f * d * d);
    return choose(d > 0, 1 - tail, tail);
}

// Each stage is a short loop over a batch, so that the processor overlaps many vectors.
KERNEL(black_scholes)
{
    enum { BATCH = 256 };
    const float rate = VALUE(float, 5), volatility = VALUE(float, 6);
    SHARE(first, l->global[0], BATCH) {
        const floats *price = l->argument[0], *strike = l->argument[1], *years = l->argument[2];
        floats *call = l->argument[3], *put = l->argument[4];
        floats d[2 * BATCH / LANES], discounted[BATCH / LANES];
        for (ptrdiff_t v = 0, i = first / LANES; v < BATCH / LANES; v++, i++)
            d[2 * v] = logarithm(price[i] / strike[i]);
        for (ptrdiff_t v = 0, i = first / LANES; v < BATCH / LANES; v++, i++) {
            floats spread = volatility * INTRINSIC(sqrt_ps)(years[i]);
            d[2 * v] = (d[2 * v] + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
            d[2 * v + 1] = d[2 * v] - spread;
            discounted[v] = strike[i] * exponential(-rate * years[i]);
        }
        for (int v = 0; v < 2 * BATCH / LANES; v++)
            d[v] = normal_cdf(d[v]);
        for (ptrdiff_t v = 0, i = first / LANES; v < BATCH / LANES; v++, i++) {
            call[i] = price[i] * d[2 * v] - discounted[v] * d[2 * v + 1];
            put[i] = discounted[v] * (1 - d[2 * v + 1]) - price[i] * (1 - d[2 * v]);
        }
    }
}

// (1 + tanh u) / 2 is 1 / (1 + exp -2u).
KERNEL(gelu)
{
    const float *in = l->argument[0];
    float *out = l->argument[1];
    SHARE(i, l->global[0], LANES) {
        floats x = AT(floats, in + i);
        AT(floats, out + i) = x / (1 + exponential(x * (-2 * 0.7978845608f - 2 * 0.7978845608f * 0.044715f * (x * x))));
    }
}
