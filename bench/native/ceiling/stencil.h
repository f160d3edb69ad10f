// Stencils compute whole rows in aligned vectors, and then put back the border that they may not change.
#define KEEPING_BORDER(row, n, ...)                           \
    {                                                         \
        __auto_type first = (row)[0];                         \
        __auto_type last = (row)[(n)-1];                      \
        for (ptrdiff_t x = 0; x < (n); x += sizeof(floats) / sizeof first) \
            __VA_ARGS__                                       \
        (row)[0] = first;                                     \
        (row)[(n)-1] = last;                                  \
    }

KERNEL(jacobi2d)
{
    const ptrdiff_t n = VALUE(int, 2);
    SHARE(y, n - 2, 1) {
        const float *a = (const float *)l->argument[0] + (y + 1) * n;
        float *b = (float *)l->argument[1] + (y + 1) * n;
        KEEPING_BORDER(b, n, {
            AT(floats, b + x) = 0.2f * (AT(floats, a + x) + AT(floats, a + x - 1) + AT(floats, a + x + 1) +
                                        AT(floats, a + x + n) + AT(floats, a + x - n));
        })
    }
}

INLINE ptrdiff_t clamp(ptrdiff_t i, ptrdiff_t n) { return i < 0 ? 0 : MIN(i, n - 1); }

// A column of the filter stays in registers, and each vector loaded serves up to seven rows of results.
KERNEL(convolve2d)
{
    enum { RADIUS = 3, TAPS = 2 * RADIUS + 1, ROWS = 8, HEIGHT = ROWS + 2 * RADIUS };
    const float *in = l->argument[0], *filter = l->argument[1];
    float *out = l->argument[2];
    const ptrdiff_t width = VALUE(int, 3), height = VALUE(int, 4);
    SHARE(y, height, ROWS) {
        for (ptrdiff_t left = 0; left < width; left += 64) {
            _Alignas(64) float tile[HEIGHT][64 + 16];
            for (int j = 0; j < HEIGHT; j++) {
                const float *row = in + clamp(y + j - RADIUS, height) * width;
                UNROLLED(v, 64 / LANES + 1) AT(floats, tile[j] + v * LANES) = AT(floats, row + left - RADIUS + v * LANES);
                if (left == 0)
                    UNROLLED(k, RADIUS) tile[j][k] = row[0];
                if (left + 64 == width)
                    UNROLLED(k, RADIUS) tile[j][64 + RADIUS + k] = row[width - 1];
            }
            for (int x = 0; x < 64; x += LANES) {
                floats sum[ROWS];
                UNROLLED(i, ROWS) sum[i] = splat(0);
#pragma GCC unroll 1
                for (int dx = 0; dx < TAPS; dx++)
                    UNROLLED(j, HEIGHT) UNROLLED(i, ROWS)
                        if (j >= i && j < i + TAPS)
                            sum[i] += filter[(j - i) * TAPS + dx] * AT(floats, tile[j] + x + dx);
                UNROLLED(i, ROWS) AT(floats, out + (y + i) * width + left + x) = sum[i];
            }
        }
    }
}

INLINE shorts magnitude(shorts x) { return (shorts)INTRINSIC(abs_epi16)((bits)x); }

// Even and odd pixels are the halves of 16-bit lanes, so no byte changes its lane.
KERNEL(sobel)
{
    const ptrdiff_t n = l->global[0];
    SHARE(y, l->global[1] - 2, 1) {
        const uint8_t *in = (const uint8_t *)l->argument[0] + (y + 1) * n;
        uint8_t *out = (uint8_t *)l->argument[1] + (y + 1) * n;
        KEEPING_BORDER(out, n, {
            shorts smooth[4], slope[4], result[2];
            UNROLLED(c, 4) {
                shorts pixel[3];
                UNROLLED(r, 3) {
                    shorts pair = AT(shorts, in + (r - 1) * n + x - 1 + c / 2 * 2);
                    pixel[r] = c % 2 ? (shorts)(pair >> 8) : (shorts)(pair & 255);
                }
                smooth[c] = pixel[0] + pixel[1] + pixel[1] + pixel[2];
                slope[c] = pixel[2] - pixel[0];
            }
            UNROLLED(c, 2) {
                shorts sum = magnitude(smooth[c + 2] - smooth[c]) + magnitude(slope[c] + slope[c + 1] + slope[c + 1] + slope[c + 2]);
                result[c] = (shorts)INTRINSIC(min_epu16)((bits)(sum >> 1), INTRINSIC(set1_epi16)(255));
            }
            AT(shorts, out + x) = result[0] | result[1] << 8;
        })
    }
}

INLINE floats median(floats a, floats b, floats c) { return most(least(a, b), least(most(a, b), c)); }

// Each row of three is sorted once, for all the windows that hold it.
INLINE void median_rows(int rows, const float *in, float *out, ptrdiff_t n)
{
    for (ptrdiff_t next = 1; next < n - 1; next += LANES) {
        ptrdiff_t x = MIN(next, n - 1 - LANES);
        floats low[8], middle[8], high[8];
        UNROLLED(j, rows + 2) {
            const float *at = in + j * n + x;
            floats a = least(AT(floats, at - 1), AT(floats, at)), b = most(AT(floats, at - 1), AT(floats, at));
            floats c = AT(floats, at + 1);
            low[j] = least(a, c), middle[j] = most(a, least(b, c)), high[j] = most(b, c);
            if (j < 2)
                continue;
            // Two windows share the pair (p, q), and the compiler finds what they compute twice.
            int p = j % 2 ? j - 2 : j - 1, q = p + 1, other = j % 2 ? j : j - 2;
            AT(floats, out + (j - 1) * n + x) = median(most(most(low[p], low[q]), low[other]),
                                                       median(middle[p], middle[q], middle[other]),
                                                       least(least(high[p], high[q]), high[other]));
        }
    }
}

KERNEL(median3x3)
{
    enum { ROWS = 4 };
    const float *in = l->argument[0];
    float *out = l->argument[1];
    const ptrdiff_t n = VALUE(int, 2), rows = VALUE(int, 3) - 2;
    SHARE(y, rows, ROWS) {
        if (y + ROWS <= rows)
            median_rows(ROWS, in + y * n, out + y * n, n);
        else
            median_rows(ROWS / 2, in + y * n, out + y * n, n);
    }
}
