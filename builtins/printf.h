// internal/printf describes the buffer.
#include "common.h"

// Places in the buffer, in words.
enum { PRINTF_ASSERTION = 2, PRINTF_RECORDS = 13 };

ulong __heddle_printf_copy(const generic char *text, ulong limit);
