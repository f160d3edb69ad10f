// The set of streams that may have work for another thread: a bit for each stream and priority.
//
// Whoever gives a stream work then sets its bit. A search that finds no work behind a bit clears it,
// and then looks once more. So a search meets only streams that were offered since the last one.
#include <stdlib.h>
#include <string.h>

#include "internal.h"

bool ready_add_stream(struct heddle_pool *pool, struct heddle_stream *stream) {
    unsigned index = pool->stream_count;
    struct stream_table *table = &pool->first_table;
    while (table->next) table = table->next;
    if (index > 0 && index % TABLE_STREAMS == 0) {
        struct stream_table *added = aligned_alloc(_Alignof(struct stream_table), sizeof *added);
        if (!added) return false;
        memset(added, 0, sizeof *added);
        STORE(table->next, added);
        table = added;
    }
    stream->table = table;
    stream->index = index;
    table->streams[index % TABLE_STREAMS] = stream;
    STORE(pool->stream_count, index + 1);
    return true;
}

static uint64_t *word_of(struct heddle_stream *stream, unsigned priority) {
    return &stream->table->ready[priority][stream->index % TABLE_STREAMS / 64];
}

bool ready_has(struct heddle_stream *stream) { return LOAD(*word_of(stream, LOAD(stream->priority))) & bit_of(stream->index); }

void ready_offer(struct heddle_stream *stream, unsigned searchers) {
    if (!ready_has(stream)) OR(*word_of(stream, LOAD(stream->priority)), bit_of(stream->index));
    if (stream_is_urgent(stream)) ADD(stream->pool->priority_epoch, 1);
    idle_wake(stream->pool, searchers);
}

// A bit can outlive its queue, and the stream's next one may have another priority.
static bool has_work_at(struct heddle_stream *stream, unsigned priority) {
    return stream_has_work(stream) && LOAD(stream->priority) == priority;
}

static bool keeps_its_bit(struct heddle_stream *stream, unsigned priority) {
    if (has_work_at(stream, priority)) return true;
    AND(*word_of(stream, priority), ~bit_of(stream->index));
    if (!has_work_at(stream, priority)) return false;
    ready_offer(stream, 1); // the last searcher may have passed while the bit was clear
    return true;
}

static struct heddle_stream *find_between(struct heddle_pool *pool, struct search *search, unsigned priority, unsigned at, unsigned end) {
    struct stream_table *table = &pool->first_table;
    for (unsigned base = 0; at < end;) {
        for (; at >= base + TABLE_STREAMS; base += TABLE_STREAMS) table = LOAD(table->next);
        uint64_t bits = LOAD(table->ready[priority][(at - base) / 64]) >> at % 64;
        if (!(bits & 1)) {
            at = bits ? at + __builtin_ctzll(bits) : (at | 63) + 1;
            continue;
        }
        struct heddle_stream *stream = table->streams[at++ - base];
        if (stream == search->except || !keeps_its_bit(stream, priority)) continue;
        if (!search->accepts || search->accepts(stream)) return stream;
        search->refused = true;
    }
    return NULL;
}

struct heddle_stream *ready_find(struct heddle_pool *pool, struct search *search) {
    unsigned count = LOAD(pool->stream_count), lowest = larger(search->lowest_priority, LOAD(pool->lowest_priority));
    for (unsigned priority = LOAD(pool->highest_priority) + 1; priority-- > lowest;) {
        struct heddle_stream *found = find_between(pool, search, priority, search->start, count);
        if (!found) found = find_between(pool, search, priority, 0, search->start);
        if (found) return found;
    }
    return NULL;
}
