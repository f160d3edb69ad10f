// The functions of HIP and CUDA that are one instruction, here with the program's own mask.
#include "nvptx.h"

uint __hip_lane(void) { return nv_lane(); }
uint __hip_active_lanes(void) { return nv_active_lanes(); }
uint __hip_implied_mask(void) { return nv_active_lanes(); }
void __hip_sync_warp(uint mask) { nv_warp_barrier(mask); }

bool nv_any(uint, bool) NVVM("vote.any.sync");
bool nv_all(uint, bool) NVVM("vote.all.sync");
uint nv_match(uint, uint) NVVM("match.any.sync.i32");
uint __hip_ballot(uint mask, int predicate) { return nv_ballot(mask, predicate); }
int __hip_any(uint mask, int predicate) { return nv_any(mask, predicate); }
int __hip_all(uint mask, int predicate) { return nv_all(mask, predicate); }
uint __hip_match(uint mask, uint value) { return nv_match(mask, value); }

#define SHUFFLE(kind)                                                           \
    uint nv_shuffle_##kind(uint, uint, uint, uint) NVVM("shfl.sync." #kind ".i32"); \
    uint __hip_shuffle_##kind(uint mask, uint value, uint by, uint bounds) { return nv_shuffle_##kind(mask, value, by, bounds); }
SHUFFLE(idx) SHUFFLE(up) SHUFFLE(down) SHUFFLE(bfly)

// The linker makes this a constant.
bool __attribute__((const)) __heddle_has_warp_reduce(void);

// Without the instruction, a whole warp takes five steps and a part of one a step for each lane.
#define REDUCE(name, type, combine)                                         \
    type nv_reduce_##name(type, uint) NVVM("redux.sync." #name);            \
    type __hip_reduce_##name(uint mask, type value) {                       \
        if (__heddle_has_warp_reduce())                                     \
            return nv_reduce_##name(value, mask);                           \
        uint left = nv_ballot(mask, true);                                  \
        type b = value;                                                     \
        if (left == ~0u) {                                                  \
            UNROLLED_FOR(step, 5) {                                         \
                type a = nv_shuffle_bfly(mask, b, 1 << step, 31);           \
                b = combine;                                                \
            }                                                               \
            return b;                                                       \
        }                                                                   \
        for (; left != 0; left &= left - 1) {                               \
            type a = nv_shuffle(mask, value, __builtin_ctz(left), 31);      \
            b = (uint)__builtin_ctz(left) == nv_lane() ? b : (combine);     \
        }                                                                   \
        return b;                                                           \
    }
REDUCE(add, uint, a + b)
REDUCE(min, int, a < b ? a : b)
REDUCE(max, int, a > b ? a : b)
REDUCE(umin, uint, a < b ? a : b)
REDUCE(umax, uint, a > b ? a : b)
REDUCE(and, uint, a & b)
REDUCE(or, uint, a | b)
REDUCE(xor, uint, a ^ b)

uint nv_barrier_count(uint, bool) NVVM("barrier.cta.red.popc.aligned.all");
bool nv_barrier_and(uint, bool) NVVM("barrier.cta.red.and.aligned.all");
bool nv_barrier_or(uint, bool) NVVM("barrier.cta.red.or.aligned.all");
int __hip_barrier_count(int predicate) { return nv_barrier_count(0, predicate); }
int __hip_barrier_and(int predicate) { return nv_barrier_and(0, predicate); }
int __hip_barrier_or(int predicate) { return nv_barrier_or(0, predicate); }

ulong nv_cycles(void) NVVM("read.ptx.sreg.clock64");
void nv_sleep(uint) NVVM("nanosleep");
void nv_exit(void) NVVM("exit");
uint nv_permute(uint, uint, uint) NVVM("prmt");
ulong __hip_clock(void) { return nv_cycles(); }
void __hip_sleep(uint nanoseconds) { nv_sleep(nanoseconds); }
void __hip_end_thread(void) { nv_exit(); }
uint __hip_permute(uint low, uint high, uint selectors) { return nv_permute(low, high, selectors); }

#define DOT(left, right)                                                   \
    uint nv_dot_##left##right(uint, uint, uint) NVVM("idp4a." #left "." #right); \
    uint __hip_dot4_##left##right(uint a, uint b, uint sum) { return nv_dot_##left##right(a, b, sum); }
DOT(s, s) DOT(u, u) DOT(s, u) DOT(u, s)

#define ROUNDED(T, symbol, instruction, parameters, arguments) \
    T nv_##symbol parameters NVVM(instruction);                \
    T __hip_##symbol parameters { return nv_##symbol arguments; }
#define DIRECTED(T, mode, ending)                                    \
    ROUNDED(T, add_##mode, "add." ending, (T a, T b), (a, b))        \
    ROUNDED(T, mul_##mode, "mul." ending, (T a, T b), (a, b))        \
    ROUNDED(T, div_##mode, "div." ending, (T a, T b), (a, b))        \
    ROUNDED(T, sqrt_##mode, "sqrt." ending, (T a), (a))              \
    ROUNDED(T, fma_##mode, "fma." ending, (T a, T b, T c), (a, b, c))
DIRECTED(float, rzf, "rz.f") DIRECTED(float, ruf, "rp.f") DIRECTED(float, rdf, "rm.f")
DIRECTED(double, rz, "rz.d") DIRECTED(double, ru, "rp.d") DIRECTED(double, rd, "rm.d")
