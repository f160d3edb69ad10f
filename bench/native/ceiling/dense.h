// Multiplies some rows of a by a packed panel, two vectors wide, with every sum in a register.
INLINE void multiply_tile(int rows, ptrdiff_t n, const float *a, const floats *panel, float *c)
{
    floats sum[REGISTERS / 2][2];
    UNROLLED(i, rows) sum[i][0] = sum[i][1] = splat(0);
    for (ptrdiff_t k = 0; k < n; k++) {
        floats left = panel[2 * k], right = panel[2 * k + 1];
        UNROLLED(i, rows) {
            sum[i][0] += a[i * n + k] * left;
            sum[i][1] += a[i * n + k] * right;
        }
    }
    UNROLLED(i, rows) UNROLLED(j, 2) AT(floats, c + i * n + j * LANES) = sum[i][j];
}

KERNEL(sgemm)
{
    enum { TILE_ROWS = 3 * REGISTERS / 8, BLOCK_ROWS = 264, WIDTH = 2 * LANES };
    const ptrdiff_t n = VALUE(int, 0), panels = n / WIDTH;
    const float *a = l->argument[1], *b = l->argument[2];
    float *c = l->argument[3];
    floats panel[2 * n];
    SHARE(block, (n + BLOCK_ROWS - 1) / BLOCK_ROWS * panels, 1) {
        ptrdiff_t column = block / (steps / panels) * WIDTH, row = block % (steps / panels) * BLOCK_ROWS;
        ptrdiff_t end = MIN(row + BLOCK_ROWS, n);
        for (ptrdiff_t k = 0; k < n; k++)
            UNROLLED(j, 2) panel[2 * k + j] = AT(floats, b + k * n + column + j * LANES);
        for (; row + TILE_ROWS <= end; row += TILE_ROWS)
            multiply_tile(TILE_ROWS, n, a + row * n, panel, c + row * n + column);
        for (; row < end; row += TILE_ROWS / 3)
            multiply_tile(TILE_ROWS / 3, n, a + row * n, panel, c + row * n + column);
    }
}

KERNEL(gemv_rows)
{
    enum { ROWS = 4 };
    const float *a = l->argument[0], *x = l->argument[1];
    float *y = l->argument[2];
    const int width = VALUE(int, 3), height = VALUE(int, 4);
    // The rows of one step lie far apart, so that each is a long stream for the prefetcher.
    SHARE(row, height / ROWS, 1) {
        floats sum[ROWS] = {0};
        int k = 0;
        for (; k + LANES <= width; k += LANES)
            UNROLLED(i, ROWS) sum[i] += AT(floats, a + (row + i * steps) * width + k) * AT(floats, x + k);
        UNROLLED(i, ROWS) {
            floats rest = AT(floats, a + (row + i * steps) * width + k) * AT(floats, x + k);
            y[row + i * steps] = sum_lanes(sum[i] + choose(lane < width - k, rest, splat(0)));
        }
    }
}

KERNEL(kmeans)
{
    enum { CLUSTERS = 4, VECTORS = 2, AHEAD = 64 };
    const float *features = l->argument[0], *centres = l->argument[1];
    int *membership = l->argument[2];
    const ptrdiff_t points = VALUE(int, 3), clusters = VALUE(int, 4), dimensions = VALUE(int, 5);
    floats packed[dimensions][VECTORS];
    SHARE(point, points, VECTORS * LANES) {
        for (ptrdiff_t d = 0; d < dimensions; d++)
            UNROLLED(v, VECTORS) {
                packed[d][v] = AT(floats, features + d * points + point + v * LANES);
                if (v * LANES % 16 == 0)
                    __builtin_prefetch(features + d * points + point + v * LANES + AHEAD);
            }
        floats best[VECTORS], index[VECTORS] = {0};
        UNROLLED(v, VECTORS) best[v] = splat(__FLT_MAX__);
        for (int first = 0; first < clusters; first += CLUSTERS) {
            floats distance[CLUSTERS][VECTORS];
            UNROLLED(c, CLUSTERS) UNROLLED(v, VECTORS) distance[c][v] = splat(0);
            for (ptrdiff_t d = 0; d < dimensions; d++)
                UNROLLED(c, CLUSTERS) UNROLLED(v, VECTORS) {
                    floats delta = packed[d][v] - centres[(first + c) * dimensions + d];
                    distance[c][v] += delta * delta;
                }
            UNROLLED(c, CLUSTERS) UNROLLED(v, VECTORS) {
                index[v] = choose(distance[c][v] < best[v], (floats)((ints){0} + first + c), index[v]);
                best[v] = least(distance[c][v], best[v]);
            }
        }
        UNROLLED(v, VECTORS) AT(floats, membership + point + v * LANES) = index[v];
    }
}

KERNEL(nbody)
{
    enum { BATCH = 64 };
    const float *bodies = l->argument[0];
    float *acceleration = l->argument[1];
    const floats softening = splat(VALUE(float, 3));
    const ptrdiff_t n = l->global[0];
    SHARE(i, n, LANES) {
        words me[4], total[4] = {0};
        UNROLLED(k, 4) me[k] = AT(words, bodies + 4 * i + k * LANES);
        unzip(me, 4);
        floats sum[2][3] = {0};
        // Short loops in a row overlap better than one with a long chain of dependences.
        for (const float *other = bodies; other < bodies + 4 * n; other += 4 * BATCH) {
            floats r[BATCH][4];
            for (int j = 0; j < BATCH; j++) {
                floats square = softening;
                UNROLLED(k, 3) {
                    r[j][k] = other[4 * j + k] - (floats)me[k];
                    square += r[j][k] * r[j][k];
                }
                r[j][3] = square;
            }
            for (int first = 0; first < BATCH; first += 2)
                UNROLLED(u, 2) {
                    // A step of Newton's method, applied to the estimate's cube.
                    int j = first + u;
                    floats y = estimate_rsqrt(r[j][3]), yy = y * y;
                    floats force = (other[4 * j + 3] * y * yy) * (2.5f - 1.5f * (r[j][3] * yy));
                    UNROLLED(k, 3) sum[u][k] += r[j][k] * force;
                }
        }
        UNROLLED(k, 3) total[k] = (words)(sum[0][k] + sum[1][k]);
        zip(total, 4);
        UNROLLED(k, 4) AT(words, acceleration + 4 * i + k * LANES) = total[k];
    }
}
