// The relatives of the error function, and the other functions of HIP and CUDA that OpenCL C lacks.
#include "hip_real.h"

// erfinv(x) / x, as a function of w = -log(1 - x^2).
HELPER T inverse_ratio(T w) {
    if (RARELY(w >= 32))
        return w == T_INFINITY ? w : SQRT(w) * POLYNOMIAL(log(w) - 5, BY_TYPE((
        0x1.fbe2cep-1f, 0x1.9ee42cp-8f, -0x1.3d558p-9f, 0x1.90561p-12f, -0x1.3eab22p-13f, -0x1.33e0fcp-15f), (
        0x1.fbe3393a81411p-1, 0x1.a0904b36b4ce4p-8, -0x1.32fae6a7e86e6p-9, 0x1.07a44383bee1dp-11, -0x1.dad86060c43b2p-15,
        -0x1.3b06d2b811db8p-19, 0x1.5cfdd7baf39bcp-19, -0x1.61a4b4e6d07ccp-21, 0x1.d149bd779b078p-24,
        -0x1.9c878df6bf1e8p-27, 0x1.0547702c709bep-31, 0x1.79c646f0e9e25p-33, -0x1.f70bc6e4a10aap-35,
        0x1.7d2b74a00817ep-37, -0x1.8435835d07ef2p-40, 0x1.256588f3ca51bp-45, 0x1.1087bc1300747p-45, 0x1.fbdde1b7f0be4p-49,
        -0x1.5e6464f43faabp-49, -0x1.5d1ade5f2a99bp-50, 0x1.f9e2a9ddf331p-52)));
    if (RARELY(w >= (T)6.25))
        return SQRT(w) * POLYNOMIAL(log(w) - (T)2.625, BY_TYPE((
        0x1.e9910ep-1f, 0x1.acd1ap-6f, -0x1.2764d8p-8f, -0x1.4b4184p-10f, 0x1.3f2468p-10f, -0x1.03ab4ap-10f,
        0x1.096354p-10f, -0x1.66405ap-11f, 0x1.539132p-15f, 0x1.1b7c3cp-12f, -0x1.0a4a8p-13f), (
        0x1.e9910ecb97f01p-1, 0x1.acd1d6ea20bcap-6, -0x1.2765197b2956bp-8, -0x1.4bb1982b67ffp-10, 0x1.3fbee3950261cp-10,
        -0x1.ff95f0a59ecfcp-11, 0x1.027112a9c0781p-10, -0x1.807c13ea461afp-11, 0x1.401578922122ep-13,
        0x1.594096d8ea746p-12, -0x1.6347ec3f9f91ep-12, 0x1.76dfbd480bc6ap-16, 0x1.6fe0ca1c5ebecp-13,
        -0x1.7c2bb6dde26fdp-14, -0x1.c04532d9b0161p-15, 0x1.f3bd4597e3552p-15, 0x1.331a4ecc4dfebp-17,
        -0x1.c8b1bd891835dp-16, 0x1.213aef707d472p-24, 0x1.5ef8826e232dp-17, -0x1.0872759b4c44ep-21,
        -0x1.d8d339a03761ep-19, 0x1.d3b6a0dbd75bdp-24, 0x1.f3753dca9b253p-21, -0x1.32e4b48637d38p-28,
        -0x1.23cd07184f8f3p-23)));
    return POLYNOMIAL(w - (T)3.125, BY_TYPE((
        0x1.a755e8p0f, 0x1.ebd80ep-3f, -0x1.8b6c68p-8f, -0x1.8456e6p-11f, 0x1.87a9bp-13f, -0x1.d1f898p-17f,
        -0x1.726f1cp-20f, 0x1.c90d4cp-22f, -0x1.b8b68cp-26f, -0x1.3ca294p-28f, 0x1.7fee92p-31f), (
        0x1.a755e7c99ae86p0, 0x1.ebd80d9b13df9p-3, -0x1.8b6c33114eeaep-8, -0x1.84576948353e1p-11, 0x1.879c2a20da432p-13,
        -0x1.d1d1f7ca4030fp-17, -0x1.6e8a53f106129p-20, 0x1.c6b4f890935ddp-22, -0x1.f36ce4ae847fdp-26,
        -0x1.1a9eb1bc8f0fp-28, 0x1.20f4e6bf074cfp-30, -0x1.dc3ee8b6c53ccp-35, -0x1.c89564c5d1004p-37,
        0x1.723527b7cff86p-39, -0x1.6d9ec5e3ec6afp-44, -0x1.686642b67610ap-45, 0x1.db523eb040288p-48,
        -0x1.73898c37dc54ap-55, -0x1.2c266176e7096p-53, 0x1.1f4ba5de5dc3fp-56, 0x1.536d397f9b9b1p-60,
        -0x1.9d290dd3bcb7p-62, -0x1.5087a244b0f6cp-70, 0x1.e9b8ae7230c25p-69)));
}

T HIP(erfinv)(T x) { return x * inverse_ratio(-log(fma(-x, x, (T)1))); }
T HIP(erfcinv)(T y) { return (1 - y) * inverse_ratio(-log(fma(-y, y, 2 * y))); }
T HIP(normcdfinv)(T p) { return 0 - (T)M_SQRT2 * HIP(erfcinv)(2 * p); }

// Times a + 1/2 it is nearly constant, and a polynomial in (a - 4) / (a + 4).
HELPER T erfcx_of_positive(T a) {
    T b = at_most(a, 0x1p60f), r = 1 / (b + 4), q = (b - 4) * r;
    q = fma(fma(-q, b, fma(q + 1, (T)-4, b)), r, q);
    return POLYNOMIAL(q, BY_TYPE((
        0x1.3ba592p-1f, -0x1.1df1a8p-4f, 0x1.f7f624p-8f, 0x1.16ebf8p-5f, -0x1.9ddc12p-5f, 0x1.7ff5fap-5f, -0x1.0fa8fap-5f,
        0x1.30400ep-6f, -0x1.09c926p-7f, 0x1.4d1b64p-9f, -0x1.779174p-12f, -0x1.04b5bap-13f, 0x1.e916e2p-15f), (
        0x1.3ba5916e9fd7fp-1, -0x1.1df1ad154a28ep-4, 0x1.f7f5df66fc17fp-8, 0x1.16ecefcfa5214p-5, -0x1.9ddb23c3e0c24p-5,
        0x1.7fee004e16d41p-5, -0x1.0fb06dfee479p-5, 0x1.3079edf5d9d05p-6, -0x1.0962386da3254p-7, 0x1.49c672b9685cep-9,
        -0x1.8d4aaa8fbedbcp-12, -0x1.a1df4a1e543bcp-14, 0x1.3be12bafabe1fp-14, -0x1.99551e5f87e2p-17,
        -0x1.78a738afaf645p-18, 0x1.7f01a118598aep-19, 0x1.400a0021a32f1p-23, -0x1.b9339da7bf70bp-22, 0x1.31744dd9b56dp-25,
        0x1.cad9b27d6d663p-25, -0x1.1904891a069b4p-27, -0x1.af097381d257bp-28, 0x1.afe473b552685p-31,
        0x1.0967e527911a9p-31))) / (a + (T)0.5);
}

T HIP(erfcx)(T x) {
    T a = ABS(x), tail = erfcx_of_positive(a);
    if (x >= 0)
        return tail;
    T twice = 2 * exp(a * a);
    return twice == T_INFINITY ? twice : mul_add(twice, product_error(a, a), twice) - tail;
}

T HIP(normcdf)(T x) {
    T a = at_most(ABS(x), 40), factor = erfcx_of_positive(a * (T)M_SQRT1_2) / 2;
    T tail = mul_add(factor, product_error(a, a) / -2, factor) * exp(a * a / -2);
    return x < 0 ? tail : 1 - tail;
}

T HIP(rcbrt)(T x) {
    T r = 1 / cbrt(x), excess = fma(-x * r, r * r, (T)1);
    return IS_NAN(excess) ? r : fma(r, excess / 3, r);
}

// C's result for a NaN is not OpenCL's.
int HIP(ilogb)(T x) { return IS_NAN(x) ? INT_MIN : ilogb(x); }

T HIP(powi)(T x, int n) { return n == 2 ? x * x : n == 1 ? x : n == -1 ? 1 / x : pown(x, n); }
