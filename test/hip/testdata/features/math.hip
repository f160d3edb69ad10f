// The mathematical functions against the host's in long double, and their overloads.
#include "expect.h"

#include <complex>
#include <hip/hip_complex.h>
#include <hip/hip_math_constants.h>
#include <limits>

using L = long double;

static L solve(L (*falling)(L), L y) {
    L low = -40, high = 40;
    for (int i = 0; i < 100; i++) (falling((low + high) / 2) > y ? low : high) = (low + high) / 2;
    return low;
}
static L inverse_erfc(L y) { return solve(erfcl, y); }
static L inverse_erf(L y) { return solve([](L x) { return -erfl(x); }, -y); }
static L bessel_i(int n, L x) {
    L term = n ? x / 2 : 1, sum = term;
    for (int k = 1; k < 300; k++) sum += term *= x * x / 4 / k / (k + n);
    return sum;
}

// The call, its true value, the range of x, and the bounds in ulp for float and double.
#define FUNCTIONS(F)                                                                               \
    F(sin(x), sinl(x), -9, 9, 2, 2) F(exp(x), expl(x), -80, 80, 3, 1.5) F(log(x), logl(x), 0, 9, 1.5, 1.5) \
    F(pow(x, 3), x * x * x, -9, 9, 2, 2) F(rcbrt(x), 1 / cbrtl(x), -9, 9, 2, 2)                    \
    F(erfinv(x), inverse_erf(x), -1, 1, 3, 5) F(erfcinv(x), inverse_erfc(x), 0, 2, 4, 6)           \
    F(erfcinv(x), inverse_erfc(x), 0, 1e-3, 4, 6) F(erfcinv(x), inverse_erfc(x), 0, 1e-25, 4, 6)   \
    F(erfcx(x), expl(x * x) * erfcl(x), -8, 30, 5, 4) F(normcdf(x), erfcl(-x / sqrtl(2)) / 2, -12, 6, 6, 5) \
    F(normcdfinv(x), -sqrtl(2) * inverse_erfc(2 * x), 0, 1, 5, 8)                                  \
    F(j0(x), j0l(x), -8, 8, 9, 7) F(j1(x), j1l(x), -8, 8, 9, 7) F(y0(x), y0l(x), 0, 8, 9, 7) F(y1(x), y1l(x), 0, 8, 9, 7) \
    F(1 + j0(x) + y1(x), 1 + j0l(x) + y1l(x), 8, 99, 4, 4) F(1 + j1(x) + y0(x), 1 + j1l(x) + y0l(x), 8, 99, 4, 4) \
    F(jn(9, x), jnl(9, x), -12, 12, 1, 32) F(yn(9, x), ynl(9, x), 1, 10, 1, 32)                    \
    F(cyl_bessel_i0(x), bessel_i(0, x), -40, 40, 6, 6) F(cyl_bessel_i1(x), bessel_i(1, x), -40, 40, 6, 6) \
    F(rhypot(x, 3), 1 / hypotl(x, 3), -9, 9, 3, 2) F(norm3d(x, 1e30, x), sqrtl(2 * x * x + (L)1e30 * 1e30), -1e31, 1e31, 3, 2)

constexpr int samples = 512;

template <class T> __global__ void evaluate(T *all) {
    T *p = all + blockIdx.x * blockDim.x + threadIdx.x, x;
#define EVALUATE(call, ...) x = *p, *p = call, p += samples;
    FUNCTIONS(EVALUATE)
}

template <class T> void measure() {
    T *all = managed<T>(32 * samples), *p = all;
    auto at = [](L low, L high, int i) { return T(low + (high - low) * (i + 0.37L) / samples); };
#define FILL(call, exact, low, high, ...) for (int i = 0; i < samples; i++) *p++ = at(low, high, i);
    FUNCTIONS(FILL)
    evaluate<<<samples / 64, 64>>>(all);
    finish();
    p = all;
    bool good = true;
#define COMPARE(call, exact, low, high, for_float, for_double)                                        \
    {                                                                                                 \
        L worst = 0;                                                                                  \
        for (int i = 0; i < samples; i++) {                                                           \
            L x = at(low, high, i), want = exact;                                                     \
            L error = fabsl(*p++ - want) / ldexpl(std::numeric_limits<T>::epsilon(), ilogbl(want));   \
            worst = error <= worst ? worst : error == error ? error : INFINITY;                       \
        }                                                                                             \
        printf("%s, %zu bytes: %.1Lf ulp\n", #call, sizeof(T), worst);                                \
        good &= worst <= (sizeof(T) == 4 ? for_float : for_double);                                   \
    }
    FUNCTIONS(COMPARE)
    CHECK(good);
}

__host__ __device__ double on_both_sides(float x, int i) {
    using namespace std;
    static_assert(is_same_v<decltype(sqrt(x)), float> && is_same_v<decltype(sqrt(i)), double> && is_same_v<decltype(pow(x, 2.0)), double>);
    return sqrt(x) + pow(i, i) + abs(-i) + fabs(-x) + min(x, 1.f) + max(i, 3u) + fmax(x, i) + isnan(x) + std::floorf(i);
}

__global__ void special() {
    float zero = hide(0.f), one = hide(1.f), sine, cosine, whole;
    int exponent;
    EXPECT(on_both_sides(4 * one, 2) == 22);
    EXPECT(erfinvf(one) == HIP_INF_F && erfcinvf(zero) == HIP_INF_F && normcdfinvf(zero) == -HIP_INF_F && isnan(erfinvf(2 * one)));
    EXPECT(erfcxf(one / zero) == 0 && erfcxf(-20 * one) == HIP_INF_F && normcdff(-one / zero) == 0 && normcdff(one / zero) == 1);
    EXPECT(j0f(zero) == 1 && y0f(zero) == -HIP_INF_F && isnan(y1f(-one)) && jnf(3, zero) == 0 && isnan(jnf(-1, one)));
    EXPECT(frexpf(12 * one, &exponent) == 0.75f && exponent == 4 && modff(2.5f * one, &whole) == 0.5f && whole == 2);
    EXPECT(remquof(7 * one, 2, &exponent) == -1 && exponent == 4 && ilogbf(8 * one) == 3 && scalblnf(one, 1L << 40) == HIP_INF_F);
    EXPECT(lroundf(2.5f * one) == 3 && llrint(2.5 * one) == 2 && norm4df(one, one, one, one) == 2 && rnorm3df(zero, 0, 0) == HIP_INF_F);
    sincospif(one / 2, &sine, &cosine);
    EXPECT(sine == 1 && cosine == 0);
    sincosf(one, &sine, &cosine);
    EXPECT(fabsf(__sinf(one) - sine) < 1e-5f && fabsf(__cosf(one) - cosine) < 1e-5f && fabsf(__logf(__expf(one)) - 1) < 1e-5f);
    EXPECT(fabsf(__powf(2 * one, 3) - 8) < 1e-4f && __saturatef(zero / zero) == 0 && __saturatef(3 * one) == 1);

    std::complex<float> z(3 * one, 4);
    EXPECT(fabsf(std::abs(z) - 5) < 1e-6f && std::abs(z * z / z - z) < 1e-5f && std::abs(std::exp(std::log(z)) - z) < 1e-5f);
    hipDoubleComplex w = make_hipDoubleComplex(3e200 * one, 4e200);
    EXPECT(fabs(hipCreal(hipCdiv(w, w)) - 1) < 1e-15 && fabs(hipCabs(w) / 5e200 - 1) < 1e-15);

    float4 v = make_float4(one, 2, 3, 4);
    v += 2 * v - float4(1);
    EXPECT(v == float4(2, 5, 8, 11) && (int2(hide(1), 2) << 2) == make_int2(4, 8));
}

int main() {
    measure<float>();
    measure<double>();
    special<<<1, 1>>>();
    finish();
    CHECK(on_both_sides(4, 2) == 22);
}
