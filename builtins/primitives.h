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

// On the CPU, a const function named __heddle_sleef_<function>_<accuracy>, such
// as double __heddle_sleef_sin_u35(double), becomes the SLEEF function of that
// name and of the vector's width. It takes one to three arguments of its result
// type. The float form is spelt with SLEEF's f (sinf_u35), and a function that
// has no accuracy suffix in SLEEF has none here (__heddle_sleef_fmodf).
