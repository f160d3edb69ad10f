// Rows of a tile are independent chains. A point that has escaped goes on, and never comes back.
KERNEL(mandelbrot)
{
    enum { ROWS = 4, ROUNDS_PER_TEST = 4 };
    int *out = l->argument[0];
    const float left = VALUE(float, 1), top = VALUE(float, 2), step = VALUE(float, 3);
    const int limit = VALUE(int, 4), n = l->global[0];
    for (int py = part.index * ROWS; py < (int)l->global[1]; py += part.of * ROWS)
        for (int px = 0; px < n; px += LANES) {
            floats cx = left + __builtin_convertvector(px + lane, floats) * step, cy[ROWS], x[ROWS], y[ROWS];
            ints count[ROWS], inside = lane;
            UNROLLED(r, ROWS) x[r] = y[r] = splat(0), count[r] = (ints){0}, cy[r] = splat(top + (py + r) * step);
            for (int i = 0; i < limit; i += ROUNDS_PER_TEST) {
                UNROLLED(round, ROUNDS_PER_TEST) {
                    inside = (ints){0};
                    UNROLLED(r, ROWS) {
                        floats yy = y[r] * y[r];
                        ints stays = INTRINSIC(fmadd_ps)(x[r], x[r], yy) <= 4;
                        count[r] -= stays, inside |= stays;
                        y[r] = (x[r] + x[r]) * y[r] + cy[r];
                        x[r] = INTRINSIC(fmadd_ps)(x[r], x[r], cx - yy);
                    }
                }
                if (!any(inside))
                    break;
            }
            UNROLLED(r, ROWS) AT(ints, out + (py + r) * n + px) = count[r];
        }
}

// Loads lanes one by one, which several processors do faster than their gather instruction.
INLINE words gather(const void *from, const uint32_t *index)
{
    words v = {0};
    UNROLLED(i, LANES) v[i] = ((const uint32_t __attribute__((may_alias)) *)from)[index[i]];
    return v;
}

// Many searches advance in step and without branches, so that their cache misses overlap.
KERNEL(binary_search)
{
    enum { BATCH = 128 };
    const uint32_t *sorted = l->argument[0], *keys = l->argument[2], n = VALUE(uint32_t, 1);
    uint32_t *positions = l->argument[3];
    SHARE(first, l->global[0], BATCH) {
        uint32_t *low = memset(positions + first, 0, BATCH * sizeof *low);
        for (uint32_t length = n + 1, half; (half = length / 2) > 0; length -= half)
            for (int i = 0; i < BATCH; i += LANES)
                AT(words, low + i) += (gather(sorted + half - 1, low + i) < AT(words, keys + first + i)) & half;
    }
}

// The products of many rows come first and their sums after, so that no branch depends on a short row's length.
KERNEL(spmv_csr)
{
    enum { ROWS = 64, SPAN = 32 };
    const int *starts = l->argument[0];
    const uint32_t *columns = l->argument[1];
    const float *values = l->argument[2], *x = l->argument[3];
    float *y = l->argument[4];
    SHARE(first, VALUE(int, 5), ROWS) {
        const int base = starts[first], count = starts[first + ROWS] - base;
        _Alignas(64) float products[count + SPAN];
        for (int j = 0; j < count; j += LANES)
            AT(floats, products + j) = AT(floats, values + base + j) * (floats)gather(x, columns + base + j);
        for (ptrdiff_t row = first; row < first + ROWS; row++) {
            floats sum = splat(0);
            for (int j = starts[row], end = starts[row + 1]; j < end; j += SPAN)
                UNROLLED(v, SPAN / LANES)
                    sum += (floats)(AT(ints, products + j - base + v * LANES) & (lane + v * LANES < end - j));
            y[row] = sum_lanes(sum);
        }
    }
}
