// The functions that each device's back end supplies. Everything else in the
// built-in library is ordinary code: instructions and target-neutral LLVM
// intrinsics, written for one work-item.
#pragma once

#define PRIMITIVE_QUERY __attribute__((const))
#define PRIMITIVE_PER_DIMENSION(name)               \
    ulong PRIMITIVE_QUERY __heddle_##name##_x(void); \
    ulong PRIMITIVE_QUERY __heddle_##name##_y(void); \
    ulong PRIMITIVE_QUERY __heddle_##name##_z(void);

PRIMITIVE_PER_DIMENSION(global_id)
PRIMITIVE_PER_DIMENSION(global_size)
PRIMITIVE_PER_DIMENSION(global_offset)
PRIMITIVE_PER_DIMENSION(local_id)
PRIMITIVE_PER_DIMENSION(local_size)
PRIMITIVE_PER_DIMENSION(enqueued_local_size)
PRIMITIVE_PER_DIMENSION(group_id)
PRIMITIVE_PER_DIMENSION(num_groups)

uint PRIMITIVE_QUERY __heddle_work_dim(void);

// Waits for the work-group, and orders local and global memory within it.
void __attribute__((convergent)) __heddle_barrier(void);

global void *PRIMITIVE_QUERY __heddle_printf_buffer(void);

// The launch's abi.EnqueueTree, on a device that has device-side queues.
global void *PRIMITIVE_QUERY __heddle_enqueue_tree(void);

// Unless the condition holds, or the record's first word is set already, stores ten words there. CPU only.
void __heddle_expect(bool condition, ulong record, ulong, ulong, ulong, ulong, ulong, ulong, ulong, ulong, ulong, ulong);

// A counter that starts at 0 if all the launch's work-groups run at once; else null.
global ulong *PRIMITIVE_QUERY __heddle_arrivals(void);

// Where a generic pointer points. Any other memory is global.
bool PRIMITIVE_QUERY __heddle_is_local(const generic void *);
bool PRIMITIVE_QUERY __heddle_is_private(const generic void *);

// On the CPU, a const function named __heddle_sleef_<function>_<accuracy>, such
// as double __heddle_sleef_sin_u35(double), becomes the SLEEF function of that
// name and of the vector's width. It takes one to three arguments of its result
// type. The float form is spelt with SLEEF's f (sinf_u35), and a function that
// has no accuracy suffix in SLEEF has none here (__heddle_sleef_fmodf).

// Single instructions of some targets, for use where __heddle_has_math_primitives() holds.
#define PRIMITIVE_MATH(form, type)                                                                      \
    type PRIMITIVE_QUERY __heddle_math_scalef_##form(type x, type n); /* x * 2^floor(n) */              \
    type PRIMITIVE_QUERY __heddle_math_getexp_##form(type);           /* logb */                        \
    type PRIMITIVE_QUERY __heddle_math_getmant_##form(type);          /* in [1, 2); NaN if negative */  \
    type PRIMITIVE_QUERY __heddle_math_rsqrt14_##form(type);          /* rsqrt, to 14 bits */
PRIMITIVE_MATH(ps, float)
PRIMITIVE_MATH(pd, double)

// Where __heddle_has_dot_product() holds, these add the products of four signed or unsigned bytes to a sum.
uint PRIMITIVE_QUERY __heddle_math_dot_ss(uint a, uint b, uint sum);
uint PRIMITIVE_QUERY __heddle_math_dot_uu(uint a, uint b, uint sum);

// Sub-groups are consecutive runs of the linear local id. These functions work
// on the lanes that reach them together, the active ones.
#define PRIMITIVE_COLLECTIVE __attribute__((convergent))

// A power of two, from 4 to 64.
uint PRIMITIVE_QUERY __heddle_sub_group_max_size(void);

// Has a bit set for each active lane whose predicate is not 0.
ulong PRIMITIVE_COLLECTIVE __heddle_sub_group_ballot(int predicate);

// Returns that lane's value; any value if the lane is not active or does not exist.
uint PRIMITIVE_COLLECTIVE __heddle_sub_group_shuffle(uint value, uint lane);

// Waits for the sub-group, and orders local and global memory within it.
void PRIMITIVE_COLLECTIVE __heddle_sub_group_barrier(void);

// Scans are inclusive. Floating-point min and max are fmin and fmax.
#define PRIMITIVE_FOLD(operation, suffix, type)                                   \
    type PRIMITIVE_COLLECTIVE __heddle_sub_group_reduce_##operation##_##suffix(type); \
    type PRIMITIVE_COLLECTIVE __heddle_sub_group_scan_##operation##_##suffix(type);
#define PRIMITIVE_ARITHMETIC(suffix, type)                            \
    PRIMITIVE_FOLD(add, suffix, type) PRIMITIVE_FOLD(mul, suffix, type) \
    PRIMITIVE_FOLD(min, suffix, type) PRIMITIVE_FOLD(max, suffix, type)
#define PRIMITIVE_INTEGER(suffix, type)                               \
    PRIMITIVE_ARITHMETIC(suffix, type) PRIMITIVE_FOLD(and, suffix, type) \
    PRIMITIVE_FOLD(or, suffix, type) PRIMITIVE_FOLD(xor, suffix, type)

PRIMITIVE_INTEGER(i32, int)
PRIMITIVE_INTEGER(u32, uint)
PRIMITIVE_INTEGER(i64, long)
PRIMITIVE_INTEGER(u64, ulong)
PRIMITIVE_ARITHMETIC(f32, float)
PRIMITIVE_ARITHMETIC(f64, double)
