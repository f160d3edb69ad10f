// One instruction rounds a float, saturates it, and takes a NaN for 0, all as OpenCL does.
#include "common.h"

// The back end makes that instruction of the primitive's name.
#define SATURATING(to, type, mode, rounding)                              \
    uint __attribute__((const)) __heddle_cvt_##rounding##_##type(float); \
    to OVERLOAD convert_##to##_sat##mode(float x) { return __heddle_cvt_##rounding##_##type(x); }

#define EACH_MODE(to, type) \
    SATURATING(to, type, _rte, rni) SATURATING(to, type, _rtz, rzi) SATURATING(to, type, _rtp, rpi) SATURATING(to, type, _rtn, rmi)

EACH_MODE(char, s8) EACH_MODE(uchar, u8) EACH_MODE(short, s16) EACH_MODE(ushort, u16) EACH_MODE(int, s32) EACH_MODE(uint, u32)
