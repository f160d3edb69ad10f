// malloc and free. No thread ever waits for another, which could be a masked lane of its own warp.
//
// A block is cut from the top of the heap, in one of four sizes to each doubling. When freed it
// lowers the top if it lies there, and otherwise joins the list of its size.
#include "common.h"

#define RESERVED 4096 // the runtime zeroes so many bytes
#define UNIT 16
#define SIZES 128

typedef struct {
    ulong top; // in units, after the reserved bytes
    // The first block's place, and above it a count of changes, so that a stale head never matches.
    ulong lists[SIZES];
} heap;

// It takes one unit, just before the program's bytes. A place is a distance from the heap's start, in units.
typedef struct {
    uint size, next;
} header;

#define LOAD(p, order) __scoped_atomic_load_n(p, order, __MEMORY_SCOPE_DEVICE)
#define SWAP(p, expected, value) \
    __scoped_atomic_compare_exchange_n(p, expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE)

HELPER global header *header_at(global heap *h, uint place) { return (global header *)((global char *)h + (ulong)place * UNIT); }
HELPER ulong with_first(ulong head, uint place) { return ((head >> 32) + 1) << 32 | place; }

// With the header.
HELPER ulong units_of(uint size) { return 1 + (size < 4 ? size : (4ul + size % 4) << (size / 4 - 1)); }

HELPER uint size_for(ulong bytes) {
    ulong units = (bytes + UNIT - 1) / UNIT;
    if (units <= 4)
        return max(units, 1ul);
    uint shift = 61 - clz(units - 1);
    return 4 * shift + ((units - 1) >> shift) + 1;
}

HELPER uint pop(global heap *h, uint size) {
    ulong head = LOAD(&h->lists[size], __ATOMIC_ACQUIRE);
    while ((uint)head != 0 && !SWAP(&h->lists[size], &head, with_first(head, LOAD(&header_at(h, head)->next, __ATOMIC_RELAXED)))) {}
    return head;
}

// An addition, unlike a comparison and swap, succeeds for all threads at once.
HELPER uint cut(global heap *h, ulong capacity, uint size) {
    ulong units = units_of(size);
    if (LOAD(&h->top, __ATOMIC_RELAXED) + units > capacity)
        return 0;
    ulong start = __scoped_atomic_fetch_add(&h->top, units, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE), end = start + units;
    if (end > capacity) {
        SWAP(&h->top, &end, start);
        return 0;
    }
    header_at(h, RESERVED / UNIT + start)->size = size;
    return RESERVED / UNIT + start;
}

generic void *__hip_malloc(generic void *base, ulong heap_bytes, ulong bytes) {
    heap_bytes = min(heap_bytes, (ulong)UINT_MAX * UNIT);
    if (heap_bytes <= RESERVED || bytes > heap_bytes)
        return 0;
    global heap *h = (global heap *)base;
    uint size = size_for(bytes), place = 0;
#pragma nounroll
    for (uint tried = size; place == 0 && tried < SIZES; tried++) {
        place = pop(h, tried);
        if (place == 0 && tried == size)
            place = cut(h, (heap_bytes - RESERVED) / UNIT, size);
    }
    return place == 0 ? (generic void *)0 : (generic void *)header_at(h, place + 1);
}

void __hip_free(generic void *base, generic void *block) {
    if (!block)
        return;
    global heap *h = (global heap *)base;
    uint place = ((generic char *)block - (generic char *)base) / UNIT - 1;
    global header *freed = header_at(h, place);
    ulong start = place - RESERVED / UNIT, end = start + units_of(freed->size);
    if (SWAP(&h->top, &end, start))
        return;
    global ulong *list = &h->lists[freed->size];
    ulong head = LOAD(list, __ATOMIC_RELAXED);
    do
        __scoped_atomic_store_n(&freed->next, (uint)head, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    while (!SWAP(list, &head, with_first(head, place)));
}
