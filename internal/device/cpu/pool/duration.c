// Remembers how long tasks took, and says how many threads such a task can use.
#include "internal.h"

enum { SHORT_TICKS = 3 * MICROSECOND, TINY_TICKS = MICROSECOND, INTERRUPT_TICKS = 40 * MICROSECOND };

static uint32_t *history_of(struct heddle_stream *stream, const struct heddle_task *task) {
    return &stream->history[task->timing_key / DURATIONS % HISTORY];
}

enum duration duration_expected(struct heddle_stream *stream, const struct heddle_task *task) {
    uint32_t seen = LOAD(*history_of(stream, task));
    return seen / DURATIONS == task->timing_key / DURATIONS ? DURATIONS - 1 - seen % DURATIONS : ENDLESS;
}

// A tiny task that was slow once counts as short, so that one interrupt wakes no crowd.
void duration_record(struct heddle_stream *stream, const struct heddle_task *task, uint64_t worked) {
    enum duration was = duration_expected(stream, task), is = worked < TINY_TICKS ? TINY : SHORT;
    while (is < ENDLESS && worked >= duration_bound(is)) is++;
    if (is == was) return;
    if (was == TINY && worked < INTERRUPT_TICKS) is = SHORT;
    // Counting down makes an empty entry ENDLESS.
    PUBLISH(*history_of(stream, task), task->timing_key / DURATIONS * DURATIONS + (DURATIONS - 1 - is));
}

uint64_t duration_bound(enum duration duration) { return (uint64_t)SHORT_TICKS << (larger(duration, SHORT) - SHORT); }

// Joining and leaving a task are writes to lines that all its threads share, which take turns of
// about 0.2 µs in all. Work of w µs on n threads then takes w/n + 0.2n, which is least at n = √(5w).
// No thread gets less than 1.5 µs, either.
unsigned duration_threads(enum duration duration) {
    if (duration <= SHORT) return 1;
    unsigned doublings = duration - LONG;
    return doublings < 2 ? 2 << doublings : (doublings % 2 ? 11 : 8) << (doublings / 2 - 1);
}
