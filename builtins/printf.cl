// The device's side of printf. internal/printf describes the buffer.
#include "common.h"

// Returns a record of so many words with its length filled in, or null.
global ulong *__heddle_printf_reserve(ulong words) {
    global ulong *header = __heddle_printf_buffer();
    global ulong *records = header + 2;
    ulong start = __scoped_atomic_fetch_add(header, words, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    ulong capacity = header[1];
    bool fits = start + words <= capacity;
    if (start < capacity)
        records[start] = fits ? words : 0;
    return fits ? records + start : 0;
}
