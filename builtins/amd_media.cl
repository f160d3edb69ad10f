// cl_amd_media_ops and cl_amd_media_ops2.
#include "common.h"

HELPER uint byte_of(uint word, int index) { return word >> 8 * index & 0xff; }

uint OVERLOAD amd_pack(float4 v) { return AS(uint, convert_uchar4(convert_uint4_sat(v))); }
float OVERLOAD amd_unpack0(uint word) { return byte_of(word, 0); }
float OVERLOAD amd_unpack1(uint word) { return byte_of(word, 1); }
float OVERLOAD amd_unpack2(uint word) { return byte_of(word, 2); }
float OVERLOAD amd_unpack3(uint word) { return byte_of(word, 3); }

uint OVERLOAD amd_bitalign(uint high, uint low, uint bits) { return __builtin_elementwise_fshr(high, low, bits); }
uint OVERLOAD amd_bytealign(uint high, uint low, uint bytes) { return amd_bitalign(high, low, bytes * 8); }

// Each byte's mean, plus one where the sum is odd and round_up says so.
uint OVERLOAD amd_lerp(uint a, uint b, uint round_up) {
    return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & round_up & 0x01010101);
}

HELPER uint differences(uint a, uint b, bool skip_zeros) {
    uint sum = 0;
    UNROLLED_FOR(i, 4)
        sum += skip_zeros && byte_of(b, i) == 0 ? 0 : abs_diff(byte_of(a, i), byte_of(b, i));
    return sum;
}

uint OVERLOAD amd_sad(uint a, uint b, uint sum) { return sum + differences(a, b, false); }
uint OVERLOAD amd_msad(uint a, uint b, uint sum) { return sum + differences(a, b, true); }
uint OVERLOAD amd_sadhi(uint a, uint b, uint sum) { return sum + (differences(a, b, false) << 16); }
uint OVERLOAD amd_sadw(uint a, uint b, uint sum) { return sum + abs_diff(a & 0xffff, b & 0xffff) + abs_diff(a >> 16, b >> 16); }
uint OVERLOAD amd_sadd(uint a, uint b, uint sum) { return sum + abs_diff(a, b); }

uint OVERLOAD amd_sad4(uint4 a, uint4 b, uint sum) {
    UNROLLED_FOR(i, 4)
        sum = amd_sad(a[i], b[i], sum);
    return sum;
}

HELPER ulong sliding_differences(ulong a, uint b, ulong sums, bool skip_zeros) {
    ulong result = 0;
    UNROLLED_FOR(i, 4)
        result |= (ulong)(ushort)((sums >> 16 * i) + differences(a >> 8 * i, b, skip_zeros)) << 16 * i;
    return result;
}

ulong OVERLOAD amd_qsad(ulong a, uint b, ulong sums) { return sliding_differences(a, b, sums, false); }
ulong OVERLOAD amd_mqsad(ulong a, uint b, ulong sums) { return sliding_differences(a, b, sums, true); }

uint OVERLOAD amd_bfm(uint width, uint offset) { return ((1u << width) - 1) << offset; }
uint OVERLOAD amd_bfe(uint word, uint offset, uint width) { return word >> offset & amd_bfm(width, 0); }

int OVERLOAD amd_bfe(int word, uint offset, uint width) {
    return width % 32 == 0 ? 0 : (int)((uint)(word >> offset) << -width) >> -width;
}

#define OF_THREE(type, least, most)                                                         \
    type OVERLOAD amd_min3(type a, type b, type c) { return least(least(a, b), c); }        \
    type OVERLOAD amd_max3(type a, type b, type c) { return most(most(a, b), c); }          \
    type OVERLOAD amd_median3(type a, type b, type c) { return most(least(a, b), least(most(a, b), c)); }

OF_THREE(int, min, max)
OF_THREE(uint, min, max)
OF_THREE(float, fmin, fmax)
