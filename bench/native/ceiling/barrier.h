KERNEL(reduce_sum)
{
    const float *in = l->argument[0];
    float *sums = l->argument[1];
    const ptrdiff_t group = l->local[0];
    SHARE(g, l->global[0] / group, 1) {
        floats sum[4] = {0};
        for (const float *at = in + g * group; at < in + (g + 1) * group; at += 4 * LANES)
            UNROLLED(v, 4) sum[v] += AT(floats, at + v * LANES);
        sums[g] = sum_lanes((sum[0] + sum[1]) + (sum[2] + sum[3]));
    }
}

INLINE void scan(const struct launch *l, struct part part, ptrdiff_t n, ptrdiff_t block, int inclusive)
{
    const uint32_t *in = l->argument[0];
    uint32_t *out = l->argument[1];
    SHARE(first, n, block) {
        words carry = {0};
        for (ptrdiff_t i = first; i < first + block; i += LANES) {
            words x = AT(words, in + i), sums = prefix_sums(x);
            AT(words, out + i) = carry + sums - x * !inclusive;
            carry += __builtin_shuffle(sums, (ints){0} + LANES - 1);
        }
    }
}

KERNEL(scan_hillis) { scan(l, part, l->global[0], l->local[0], 1); }
KERNEL(scan_blelloch) { scan(l, part, 2 * l->global[0], 2 * l->local[0], 0); }

INLINE words lesser(words a, words b) { return (words)INTRINSIC(min_epu32)((bits)a, (bits)b); }
INLINE words greater(words a, words b) { return (words)INTRINSIC(max_epu32)((bits)a, (bits)b); }

// Orders each lane with the one whose number differs by the bits of flip, of which top is the highest.
INLINE words order_lanes(words x, int flip, int top)
{
    words other = __builtin_shuffle(x, lane ^ flip);
    return __builtin_shuffle(lesser(x, other), greater(x, other), lane + (((lane & top) != 0) & LANES));
}

// The steps of a merge whose distances are below the given one, and within a vector.
INLINE words merge_lanes(words x, int below)
{
    UNROLLED(step, 4)
        if (8 >> step < below)
            x = order_lanes(x, 8 >> step, 8 >> step);
    return x;
}

// The network whose merges start with a reversal, so that every comparison points the same way.
KERNEL(bitonic_sort)
{
    enum { BLOCK = 256, VECTORS = BLOCK / LANES };
    SHARE(first, l->global[0] / LANES, VECTORS) {
        const words *in = (const words *)l->argument[0] + first;
        words *v = (words *)l->argument[1] + first;
        for (int i = 0; i < VECTORS; i++) {
            words x = in[i];
            UNROLLED(stage, __builtin_ctz(LANES))
                x = merge_lanes(order_lanes(x, (2 << stage) - 1, 1 << stage), 1 << stage);
            v[i] = x;
        }
        UNROLLED(stage, __builtin_ctz(VECTORS)) {
            UNROLLED(step, stage + 1) {
                const int distance = 1 << (stage - step);
                for (int pair = 0; pair < VECTORS / 2; pair++) {
                    int i = pair + (pair & -distance), j = i ^ (step ? distance : 2 * distance - 1);
                    words a = v[i], b = step ? v[j] : __builtin_shuffle(v[j], LANES - 1 - lane);
                    words low = lesser(a, b), high = greater(a, b);
                    v[i] = step == stage ? merge_lanes(low, LANES) : low;
                    v[j] = step == stage ? merge_lanes(high, LANES) : high;
                }
            }
        }
    }
}

KERNEL(softmax)
{
    const int columns = VALUE(int, 2), last = columns - LANES;
    // The last vector of a row may overlap the one before it.
    const ints fresh = lane >= -columns % LANES + (columns % LANES ? LANES : 0);
    SHARE(row, l->global[0] / l->local[0], 1) {
        const float *in = (const float *)l->argument[0] + row * columns;
        float *out = (float *)l->argument[1] + row * columns;
        floats largest = AT(floats, in + last);
        for (int i = 0; i < last; i += 2 * LANES)
            largest = most(largest, most(AT(floats, in + i), AT(floats, in + MIN(i + LANES, last))));
        UNROLLED(step, __builtin_ctz(LANES)) largest = most(largest, __builtin_shuffle(largest, lane ^ 1 << step));
        floats tail = exponential(AT(floats, in + last) - largest), sum = choose(fresh, tail, splat(0));
        for (int i = 0; i < last; i += LANES) {
            __builtin_prefetch(in + columns + i);
            sum += AT(floats, out + i) = exponential(AT(floats, in + i) - largest);
        }
        const float scale = 1 / sum_lanes(sum);
        for (int i = 0; i < last; i += LANES)
            AT(floats, out + i) *= scale;
        AT(floats, out + last) = tail * scale;
    }
}
