// The function of cl_intel_devicelib_assert, which assert() calls in SYCL. internal/printf describes its report.
#include "printf.h"

// Ends the launch, on a device where that harms no other work.
void __heddle_abandon_launch(void);

void __devicelib_assert_fail(const generic char *expression, const generic char *file, int line, const generic char *function,
                             ulong global_x, ulong global_y, ulong global_z, ulong local_x, ulong local_y, ulong local_z) {
    global ulong *report = (global ulong *)__heddle_printf_buffer() + PRINTF_ASSERTION;
    if (__scoped_atomic_fetch_add(report, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) != 0)
        return;
#pragma nounroll
    for (int i = 0; i < 3; i++)
        report[1 + i] = __heddle_printf_copy(i == 0 ? file : i == 1 ? function : expression, ~0ul);
    report[4] = line;
    report[5] = global_x, report[6] = global_y, report[7] = global_z;
    report[8] = local_x, report[9] = local_y, report[10] = local_z;
    __heddle_abandon_launch();
}
