// The inner loops of copies and fills.
#include <string.h>

#include "internal.h"

enum { LINE = 64 }; // what store_line_nontemporal copies

typedef void run_function(char *to, const char *from, size_t size, bool nontemporal);

static void copy_run(char *to, const char *from, size_t size, bool nontemporal) {
    size_t done = 0;
    if (nontemporal) {
        done = smaller(-(uintptr_t)to % LINE, size);
        memcpy(to, from, done);
        for (; size - done >= LINE; done += LINE) store_line_nontemporal(to + done, from + done);
    }
    memmove(to + done, from + done, size - done);
}

// The pattern holds two periods, so that one can be read from any phase.
static void fill_run(char *to, const char *pattern, size_t size, bool nontemporal) {
    enum { PERIOD = HEDDLE_PATTERN_BYTES, BLOCK = 32 * PERIOD };
    if (!nontemporal && memcmp(pattern, pattern + 1, PERIOD) == 0) {
        memset(to, pattern[0], size);
        return;
    }
    size_t head = smaller(-(uintptr_t)to % LINE, size), done = head;
    memcpy(to, pattern, head);
    pattern += head;
    for (; size - done >= PERIOD && (nontemporal || done < BLOCK); done += PERIOD) {
        for (size_t i = 0; i < PERIOD; i += LINE) {
            if (nontemporal) {
                store_line_nontemporal(to + done + i, pattern + i);
            } else {
                memcpy(to + done + i, pattern + i, LINE);
            }
        }
    }
    // The C library has the widest stores, and the first block is still in the cache.
    for (size_t step; size - done >= PERIOD; done += step) {
        step = smaller(BLOCK, (size - done) / PERIOD * PERIOD);
        memcpy(to + done, to + head, step);
    }
    memcpy(to + done, pattern, size - done);
}

static inline void transfer(const struct heddle_transfer *t, uint64_t first, uint64_t count, run_function *run) {
    uint64_t piece = first % t->row_pieces, row = first / t->row_pieces % t->rows, slice = first / t->row_pieces / t->rows;
    while (count > 0) {
        uint64_t pieces = smaller(count, t->row_pieces - piece), offset = piece * t->piece_bytes;
        uint64_t to = t->to + row * t->to_pitch[0] + slice * t->to_pitch[1] + offset;
        uint64_t from = t->from;
        if (run == copy_run) from += row * t->from_pitch[0] + slice * t->from_pitch[1] + offset;
        run((char *)to, (const char *)from, smaller(pieces * t->piece_bytes, t->row_bytes - offset), t->nontemporal);
        count -= pieces;
        piece = 0;
        if (++row == t->rows) {
            row = 0;
            slice++;
        }
    }
    // Non-temporal stores are weakly ordered, and must be visible before the task ends.
    if (t->nontemporal) fence_nontemporal();
}

void transfer_copy(const void *work, void *scratch, uint64_t first, uint64_t count) {
    (void)scratch;
    transfer(work, first, count, copy_run);
}

void transfer_fill(const void *work, void *scratch, uint64_t first, uint64_t count) {
    (void)scratch;
    transfer(work, first, count, fill_run);
}
