// What the pool needs from arm64.
#pragma once

#include <arm_neon.h>
#include <stdint.h>

// The generic timer runs at anything from 1 MHz to 1 GHz, so ticks are scaled to nanoseconds.
enum { MICROSECOND = 1000, TICK_FRACTION_BITS = 16 };
extern uint64_t tick_scale __attribute__((visibility("hidden")));
static inline uint64_t ticks(void) {
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return (unsigned __int128)count * tick_scale >> TICK_FRACTION_BITS;
}

// Most cores ignore `yield`. This waits about as long as x86's pause.
static inline void spin_hint(void) { __asm__ volatile("isb" ::: "memory"); }

// FPCR is in the high half, and FPSR in the low. The default is round to nearest, denormals kept,
// and every exception masked.
typedef uint64_t float_state;
enum { DEFAULT_FLOAT_STATE = 0 };
static inline float_state get_float_state(void) {
    uint64_t modes, flags;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(modes), "=r"(flags));
    return modes << 32 | (uint32_t)flags;
}
static inline void set_float_state(float_state state) {
    // A write to FPCR is slow.
    if (get_float_state() >> 32 != state >> 32) __asm__ volatile("msr fpcr, %0" : : "r"(state >> 32) : "memory");
    __asm__ volatile("msr fpsr, %0" : : "r"(state & UINT32_MAX) : "memory");
}

// Copies 64 bytes to an aligned address, with the hint that they will not be read soon.
static inline void store_line_nontemporal(char *to, const char *from) {
    uint8x16x4_t line = vld1q_u8_x4((const uint8_t *)from);
    __asm__("stnp %q2, %q3, [%1]; stnp %q4, %q5, [%1, 32]"
            : "=m"(*(char(*)[64])to)
            : "r"(to), "w"(line.val[0]), "w"(line.val[1]), "w"(line.val[2]), "w"(line.val[3]));
}

// A release orders non-temporal stores as it does any others.
static inline void fence_nontemporal(void) {}
