// Inverse trigonometric functions, in radians or in half turns.
#include "real.h"

// What a half turn measures, and what a radian does.
#define RADIANS PI, 1
#define HALF_TURNS 1, (T)M_1_PI

// asin(a) up to 1/2, and acos(a) / 2 above.
HELPER T small_arc(T a, T radian) {
    T z = a > 0.5f ? mul_add(a, -0.5f, 0.5f) : a * a, s = a > 0.5f ? SQRT(z) : a;
    return mul_add(s * z, POLYNOMIAL(z, BY_TYPE(
        (0x1.5555cap-3f, 0x1.33016ap-4f, 0x1.748a2cp-5f, 0x1.8bb534p-6f, 0x1.59cc98p-5f),
        (0x1.5555555555387p-3, 0x1.333333336f87ep-4, 0x1.6db6db41d42a5p-5, 0x1.f1c72c6d325cp-6, 0x1.6e89ef7d3cc91p-6,
         0x1.1c6c277e39f4cp-6, 0x1.c6f883aef0d7p-7, 0x1.8ee4799549ba1p-7, 0x1.aab55d825cbe9p-8, 0x1.40b09f537ea63p-6,
         -0x1.0af2ba35773d4p-6, 0x1.05cd97b18ae3ep-5))), s) * radian;
}

HELPER T arc_sine(T x, T half_turn, T radian) {
    T arc = small_arc(ABS(x), radian);
    return COPYSIGN(ABS(x) > 0.5f ? mul_add(arc, -2, half_turn / 2) : arc, x);
}

HELPER T arc_cosine(T x, T half_turn, T radian) {
    T arc = COPYSIGN(small_arc(ABS(x), radian), x);
    return ABS(x) > 0.5f ? mul_add(arc, 2, x < 0 ? half_turn : 0) : half_turn / 2 - arc;
}

// The angle in the first quadrant whose tangent, or cotangent if steep, is t <= 1.
HELPER T first_quadrant(T t, bool steep, T half_turn, T radian) {
    T z = t * t;
    T arc = mul_add(t * z, POLYNOMIAL(z, BY_TYPE(
        (-0x1.5554dcp-2f, 0x1.9978ecp-3f, -0x1.230a94p-3f, 0x1.b4dedep-4f, -0x1.355286p-4f, 0x1.61f75ap-5f,
         -0x1.0c2772p-6f, 0x1.7ec7bp-9f),
        (-0x1.5555555555526p-2, 0x1.99999999955b4p-3, -0x1.249249237f547p-3, 0x1.c71c717fce357p-4,
         -0x1.745d11ae56ae5p-4, 0x1.3b1366987a51dp-4, -0x1.110e511709152p-4, 0x1.e1bba598ba997p-5,
         -0x1.ae5e6ec511d29p-5, 0x1.82dac93e95f82p-5, -0x1.59a3d7c05496cp-5, 0x1.2c2e09c1daaf6p-5,
         -0x1.e9f8ffbeab549p-6, 0x1.683b781dcdbe2p-6, -0x1.c78d4a6515d38p-7, 0x1.d7b5932aaaf13p-8,
         -0x1.7a35e8a04af1dp-9, 0x1.b3f5940bae3eap-11, -0x1.3f31cc0b34a85p-13, 0x1.bbe67293da8bap-17))), t) * radian;
    arc = t == 1 ? half_turn / 4 : arc;
    return steep ? half_turn / 2 - arc : arc;
}

HELPER T arc_tangent(T x, T half_turn, T radian) {
    T a = ABS(x);
    return COPYSIGN(first_quadrant(a > 1 ? 1 / a : a, a > 1, half_turn, radian), x);
}

HELPER T direction(T y, T x, T half_turn, T radian) {
    T rise = ABS(y), run = ABS(x);
    bool steep = rise > run;
    T t = (steep ? run : rise) / (steep ? rise : run);
    T arc = first_quadrant(rise != run ? t : rise == 0 ? 0 : 1, steep, half_turn, radian);
    return COPYSIGN((S)bits_of(x) < 0 ? half_turn - arc : arc, y);
}

T OVERLOAD asin(T x) { return arc_sine(x, RADIANS); }
T OVERLOAD acos(T x) { return arc_cosine(x, RADIANS); }
T OVERLOAD atan(T x) { return arc_tangent(x, RADIANS); }
T OVERLOAD atan2(T y, T x) { return direction(y, x, RADIANS); }
T OVERLOAD asinpi(T x) { return arc_sine(x, HALF_TURNS); }
T OVERLOAD acospi(T x) { return arc_cosine(x, HALF_TURNS); }
T OVERLOAD atanpi(T x) { return arc_tangent(x, HALF_TURNS); }
T OVERLOAD atan2pi(T y, T x) { return direction(y, x, HALF_TURNS); }
