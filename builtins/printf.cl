// The device's side of printf.
#include "printf.h"

// Returns a record of so many words with its length filled in, or null.
global ulong *__heddle_printf_reserve(ulong words) {
    global ulong *header = __heddle_printf_buffer();
    global ulong *records = header + PRINTF_RECORDS;
    ulong start = __scoped_atomic_fetch_add(header, words, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    ulong capacity = header[1];
    bool fits = start + words <= capacity;
    if (start < capacity)
        records[start] = fits ? words : 0;
    return fits ? records + start : 0;
}

#define TEXT_RECORD (~0ul)
#define COPIED_TEXT (~0ul << 32)

// Copies a string, or its first `limit` bytes, into a record of its own. Returns a reference to that, or 0.
ulong __heddle_printf_copy(const generic char *text, ulong limit) {
    if (!text)
        return 0;
    ulong length = 0;
    while (length < limit && text[length])
        length++;
    global ulong *record = __heddle_printf_reserve(2 + length / 8 + 1);
    if (!record)
        return 0;
    record[1] = TEXT_RECORD;
    global char *copy = (global char *)(record + 2);
    for (ulong i = 0; i <= length; i++)
        copy[i] = i < length ? text[i] : 0;
    return COPIED_TEXT | (ulong)(record - (global ulong *)__heddle_printf_buffer());
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_modifier(char c) {
    return is_digit(c) || c == '-' || c == '+' || c == ' ' || c == '#' || c == 'v' || c == 'h' || c == 'l' || c == 'z' || c == 't' ||
           c == 'j' || c == 'L';
}

// Copies the argument at an index if the format prints it with %s. Any other pointer need not point to anything,
// and with a precision the string need not end. The argument before it may be that precision.
ulong __heddle_printf_argument(const generic char *format, ulong index, const generic char *argument, int before) {
    ulong limit = 0;
    bool in_conversion = false, in_precision = false;
    for (char c; format && (c = *format); format++) {
        if (!in_conversion) {
            in_conversion = c == '%';
            in_precision = false;
            limit = ~0ul;
        } else if (c == '.') {
            in_precision = true;
            limit = 0;
        } else if (c == '*') {
            index--;
            limit = in_precision ? (ulong)before : limit;
        } else if (in_precision && is_digit(c)) {
            limit = 10 * limit + (c - '0');
        } else if (!is_modifier(c)) {
            in_conversion = false;
            if (c != '%' && index-- == 0)
                return __heddle_printf_copy(c == 's' ? argument : 0, limit);
        }
    }
    return 0;
}
