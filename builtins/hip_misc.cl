// The small functions of HIP and CUDA that a GPU has instructions for, and assertions.
#include "dot.h"

ulong __hip_clock(void) { return __builtin_readcyclecounter(); }

// A sleep may last any time from none to twice what was asked.
void __hip_sleep(uint) {}

uint __hip_is_shared(const generic void *p) { return __heddle_is_local(p); }
uint __hip_is_private(const generic void *p) { return __heddle_is_private(p); }

// Each hexadecimal digit of the selectors picks one of eight bytes, or with its top bit that byte's sign.
uint __hip_permute(uint low, uint high, uint selectors) {
    uint result = 0;
    UNROLLED_FOR(i, 4) {
        uint selector = selectors >> 4 * i;
        char byte = (selector & 4 ? high : low) >> 8 * (selector & 3);
        result |= (uint)(uchar)(selector & 8 ? byte >> 7 : byte) << 8 * i;
    }
    return result;
}

#define DOT(letters, left, right)                                  \
    uint __hip_dot4_##letters(uint a, uint b, uint sum) {          \
        if (__heddle_has_dot_product())                            \
            return native_dot_##letters(a, b, sum);                \
        UNROLLED_FOR(i, 4) sum += (left)(a >> 8 * i) * (right)(b >> 8 * i); \
        return sum;                                                \
    }
DOT(ss, char, char)
DOT(uu, uchar, uchar)
DOT(su, char, uchar)
DOT(us, uchar, char)

void __devicelib_assert_fail(const generic char *, const generic char *, int, const generic char *, ulong, ulong, ulong, ulong, ulong, ulong);

// The code after a failed assertion must not run.
void __hip_end_thread(void);

void __hip_assert_fail(const generic char *expression, const generic char *file, int line, const generic char *function) {
    __devicelib_assert_fail(expression, file, line, function, __heddle_global_id_x(), __heddle_global_id_y(), __heddle_global_id_z(),
                            __heddle_local_id_x(), __heddle_local_id_y(), __heddle_local_id_z());
    __hip_end_thread();
}
