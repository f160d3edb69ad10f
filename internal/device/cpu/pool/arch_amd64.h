// What the pool needs from x86-64.
#pragma once

#include <stdint.h>
#include <x86intrin.h>

// Ticks only steer scheduling, so a nominal rate will do.
enum { MICROSECOND = 2500 };
static inline uint64_t ticks(void) { return __rdtsc(); }

static inline void spin_hint(void) { _mm_pause(); }

// The default is round to nearest, denormals kept, and every exception masked.
typedef unsigned float_state;
enum { DEFAULT_FLOAT_STATE = 0x1f80 };
static inline float_state get_float_state(void) { return _mm_getcsr(); }
static inline void set_float_state(float_state state) { _mm_setcsr(state); }

// Copies 64 bytes to an aligned address, bypassing the cache.
static inline void store_line_nontemporal(char *to, const char *from) {
    __m128i a = _mm_loadu_si128((const __m128i *)from), b = _mm_loadu_si128((const __m128i *)from + 1);
    __m128i c = _mm_loadu_si128((const __m128i *)from + 2), d = _mm_loadu_si128((const __m128i *)from + 3);
    _mm_stream_si128((__m128i *)to, a);
    _mm_stream_si128((__m128i *)to + 1, b);
    _mm_stream_si128((__m128i *)to + 2, c);
    _mm_stream_si128((__m128i *)to + 3, d);
}

static inline void fence_nontemporal(void) { _mm_sfence(); }
