// The pool's hand-offs, for spin. The inlines are named after the C functions that they follow.
// Each atomic access names its site, whose memory order protocol_test.go reads from the source.
//
// A fault is a data race, a unit that runs twice or out of turn, or a host that waits for ever. Polling,
// priorities and durations are left out: they only decide when a thread does what it may do here at any time.

#include "sites.h"

// Atomic locations. Those of a stream or a worker come in pairs.
#define SUBMITTED 0
#define ENDED 2
#define STATE 4
#define WAKE 6
#define NOTIFY_AT 8
#define NOTIFICATIONS 10
#define READY 12
#define IDLE 13
#define PARKED_BITS 14
#define STANDBY_ASLEEP 15
#define SLEEPERS 16 // of the last stream
#define NEXT_UNIT 17
#define BLOCKER 18 // of stream 1: whether it is stream 0
#define BLOCKED_UNTIL 19
#define DEPENDENTS_LOCK 20
#define ATOMICS 21
// The failure scenario borrows these.
#define FAILED_AT 12
#define SKIP_THROUGH 13
#define FENCE_FAILED 14

// Plain locations.
#define DESCRIPTION 21 // and the second task's
#define OUTPUT 23      // and the second unit's
#define CURRENT_TASK 25 // the stream's own fields; one for each stream
#define READER 27       // one for each thread, which stands for its reads of the last two

// Only these locations are meant to hand over plain memory. To let no other do so is stricter, and saves states.
#define CARRIES_PLAIN(location) ((location) < WAKE)

#define THREADS 3
#define HOST 2
#include "memory.pml"

#define POLLING 0 // a worker runs two tasks, and the host polls
#define HELPING 1 // it shares their two units with the host, which then sleeps
#define FENCE 2   // a task waits for one on another stream, and the host helps with either
#define STANDBY 3 // the standby is the only worker
#define FAILURE 4 // a fence on a failed task, while Go retires that and another fails
#define CROWD 5   // two workers share one task, and the host polls
hidden byte chosen;

#define TASKS (scenario == CROWD -> 1 : 2)
#define UNITS (scenario == CROWD || scenario == HELPING -> 2 : 1)
#define HELD 1
#define OPEN 2
#define MEMBER 4
#define SEARCHER 1
#define PARKED 4
#define NEVER 9
#define HAS_ROOM(state) (state & OPEN && state / MEMBER < UNITS)
#define TASK (s + value[ENDED + s])

byte runs[2];
bool is_dependent, host_sleeps;

inline idle_wake() {
    do
    :: load(wake_reads_idle, IDLE, x)
        if
        :: x % PARKED > 0 -> break
        :: x == 0 && scenario != STANDBY -> break
        :: x == 0 && scenario == STANDBY -> idle_wake_standby(); break
        :: else
        fi
        compare_and_swap(wake_counts_off, IDLE, x, x + SEARCHER - PARKED, y)
        if
        :: y == x -> unpark(); break
        :: else
        fi
    od
    x = 0; y = 0
}

inline unpark() {
    do
    :: load(unpark_reads_bits, PARKED_BITS, x)
        x = (x == 3 -> 1 : x)
        update(unpark_takes_bit, PARKED_BITS, y, y & ~x)
        if
        :: x & y -> post(WAKE + x / 2); break
        :: else
        fi
    od
}

inline idle_wake_standby() {
    load(wake_reads_standby, STANDBY_ASLEEP, x)
    if
    :: x -> update(wake_takes_standby, STANDBY_ASLEEP, x, 0)
    :: else
    fi
    if
    :: x -> post(WAKE)
    :: else
    fi
}

inline ready_offer(stream) {
    load(offer_reads_bit, READY, x)
    if
    :: !(x & BIT(stream)) -> update(offer_sets_bit, READY, x, x | BIT(stream))
    :: else
    fi
    idle_wake()
}

inline stream_blocked(blocked) {
    load(blocked_reads_blocker, BLOCKER, blocked)
    if
    :: blocked ->
        load(blocked_reads_ended, ENDED, x)
        load(blocked_reads_ticket, BLOCKED_UNTIL, y)
        d_step { blocked = x < y; x = 0; y = 0 }
    :: else
    fi
}

inline stream_has_work(stream) {
    load(work_reads_state, STATE + stream, x)
    if
    :: d_step { x != 0 -> yes = HAS_ROOM(x); x = 0 }
    :: else ->
        load(work_reads_ended, ENDED + stream, x)
        load(work_reads_submitted, SUBMITTED + stream, y)
        d_step { yes = x < y; x = 0; y = 0 }
        if
        :: yes && stream == 1 -> stream_blocked(yes); yes = !yes
        :: else
        fi
    fi
}

// Leaves the stream in s, or 2 if there is none.
inline ready_find(except) {
    s = 0
    do
    :: s == 2 -> break
    :: s < 2 && (s == except || s == 1 && scenario != FENCE) -> s++
    :: else ->
        load(find_reads_bits, READY, x)
        if
        :: x & BIT(s) ->
            stream_has_work(s)
            if
            :: yes -> break
            :: else
            fi
            update(find_clears_bit, READY, x, x & ~BIT(s))
            stream_has_work(s)
            if
            :: yes -> ready_offer(s); break
            :: else -> s++
            fi
        :: else -> s++
        fi
    od
    yes = false
}

inline request_notification(stream, ticket) {
    load(request_reads, NOTIFY_AT + stream, x)
    do
    :: ticket >= x -> break
    :: else ->
        compare_and_swap(request_lowers, NOTIFY_AT + stream, x, ticket, y)
        d_step { x = (y == x -> 0 : y); y = 0 }
    od
    x = 0
}

inline stream_notify_waiters() {
    store(notify_resets, NOTIFY_AT + s, NEVER)
    update(notify_counts, NOTIFICATIONS + s, x, x + 1)
    if
    :: s == 0 && scenario == FENCE ->
        wait(DEPENDENTS_LOCK)
        if
        :: is_dependent ->
            stream_blocked(yes)
            if
            :: yes -> request_notification(0, 1); stream_blocked(yes)
            :: else
            fi
            if
            :: !yes -> ready_offer(1)
            :: else
            fi
        :: else
        fi
        post(DEPENDENTS_LOCK)
    :: else ->
        load(notify_reads_sleepers, SLEEPERS, x)
        d_step { host_sleeps = host_sleeps && !x; x = 0 }
    fi
}

inline stream_unblock() {
    if
    :: value[BLOCKER] ->
        wait(DEPENDENTS_LOCK); is_dependent = false; post(DEPENDENTS_LOCK)
        store(unblock_clears_blocker, BLOCKER, false)
    :: else
    fi
}

// The one fence is stream 1's, on ticket 1 of stream 0.
inline must_wait() {
    load(block_reads_ended, ENDED, x)
    d_step { yes = x < 1; x = 0 }
    stream_unblock()
    if
    :: yes ->
        store(block_sets_ticket, BLOCKED_UNTIL, 1)
        store(block_sets_blocker, BLOCKER, true)
        wait(DEPENDENTS_LOCK); is_dependent = true; post(DEPENDENTS_LOCK)
        request_notification(0, 1)
    :: else
    fi
}

inline read_task() { read(CURRENT_TASK + s); read(DESCRIPTION + TASK); write(READER + me) }

inline after_all_readers() { read(READER); read(READER + 1); read(READER + 2) }

inline stream_run(unit) {
    d_step { read_task(); write(OUTPUT + unit); assert(runs[unit] == TASK); runs[unit]++; unit = 0 }
}

inline stream_drive() {
    do
    :: load(enter_reads_state, STATE + s, x)
        if
        :: x != 0 && !HAS_ROOM(x) -> goto left
        :: else
        fi
        compare_and_swap(enter, STATE + s, x, x + (x -> MEMBER : HELD), y)
        if
        :: y == x && x != 0 -> d_step { read_task(); x = 0; y = 0 }; goto share
        :: y == x && x == 0 -> break
        :: else
        fi
    od
next_task:
    load(drive_reads_submitted, SUBMITTED + s, x)
    if
    :: d_step { value[ENDED + s] >= x -> x = 0 }; goto release
    :: else -> d_step { x = 0; read_task() }
    fi
    if
    :: s == 1 -> must_wait()
    :: else
    fi
    if
    :: yes -> goto release
    :: !yes && UNITS == 1 -> stream_run(x); goto finish
    :: else
    fi
    d_step { after_all_readers(); write(CURRENT_TASK); value[NEXT_UNIT] = 0; released[NEXT_UNIT] = 0 }
    store(open, STATE, HELD | OPEN | MEMBER)
    ready_offer(0)
share: skip
    update(claim, NEXT_UNIT, x, x + (x < UNITS))
    if
    :: x < UNITS -> stream_run(x); goto share
    :: else
    fi
    update(close, STATE, x, x & ~OPEN)
    update(leave, STATE, x, x - MEMBER)
    if
    :: x != HELD + MEMBER -> goto left
    :: else
    fi
    d_step { after_all_readers(); x = 0 }
finish: skip
    d_step { write(CURRENT_TASK + s); y = value[ENDED + s] + 1 }
    store(end_task_ends, ENDED + s, y)
    load(end_reads_notify_at, NOTIFY_AT + s, x)
    if
    :: d_step { y >= x -> x = 0; y = 0 }; stream_notify_waiters()
    :: else -> y = 0
    fi
    yes = false
    goto next_task
release: skip
    store(release_stream, STATE + s, 0)
    stream_has_work(s)
    if
    :: yes -> ready_offer(s)
    :: else
    fi
left:
    x = 0; y = 0; s = 0; yes = false
}

inline heddle_stream_submit(stream) {
    update(submit, SUBMITTED + stream, x, x + 1)
    load(offer_reads_bit, READY, y)
    if
    :: y & BIT(stream) -> // idle_needs_waking
        load(submit_reads_idle, IDLE, x)
        y = x % PARKED > 0
        if
        :: x == 0 -> load(submit_reads_standby, STANDBY_ASLEEP, x); y = !x
        :: else
        fi
    :: else -> y = false
    fi
    if
    :: y -> d_step { x = 0; y = 0 }
    :: else ->
        stream_has_work(stream)
        if
        :: yes -> yes = false; ready_offer(stream)
        :: else
        fi
    fi
}

inline stream_sleep_until(stream, ticket) {
    update(sleep_counts, SLEEPERS, x, 1)
    do
    :: load(sleep_reads_notifications, NOTIFICATIONS + stream, taken)
        request_notification(stream, ticket)
        load(sleep_reads_ended, ENDED + stream, x)
        if
        :: x >= ticket -> break
        :: else
        fi
        d_step { host_sleeps = value[NOTIFICATIONS + stream] == taken; x = 0; taken = 0 } // the futex
        !host_sleeps
    od
}

// All roles are one process type, so that stream_drive is compiled once.
proctype thread(byte me, scenario) {
    byte x, y, s, taken
    bool yes

    if
    :: me == HOST -> goto host
    :: me != HOST && scenario == STANDBY -> goto standby
    :: else
    fi

search: // run_worker
    ready_find(2)
    taken = s
    if
    :: taken == 2 -> update(park_sets_bit, PARKED_BITS, x, x | BIT(me))
    :: else
    fi
    update(stop_search, IDLE, x, x - SEARCHER + (taken == 2 -> PARKED : 0))
    if
    :: x % PARKED == 1 ->
        ready_find(taken)
        if
        :: s < 2 -> idle_wake()
        :: else
        fi
    :: else
    fi
    d_step { s = taken; taken = 0; x = 0 }
    if
    :: s < 2 -> goto drive
    :: else
    fi
end_parked:
    wait(WAKE + me)
    goto search

standby: // run_standby
    ready_find(2)
    if
    :: s < 2 -> goto drive
    :: s == 2 && !taken -> store(standby_sleeps, STANDBY_ASLEEP, true); taken = true; goto standby
    :: else
    fi
end_asleep:
    wait(WAKE)
    store(standby_wakes, STANDBY_ASLEEP, false)
    taken = false
    goto standby

drive:
    if
    :: scenario == STANDBY && taken -> idle_wake_standby(); goto end_asleep
    :: else
    fi
    stream_drive()
    if
    :: me == HOST -> goto sleep
    :: me != HOST && scenario == STANDBY -> goto standby
    :: else -> update(start_search, IDLE, x, x + SEARCHER); goto search
    fi

host: // Go's Stream.Submit
    do
    :: taken == TASKS -> break
    :: else ->
        d_step { write(DESCRIPTION + taken); s = (scenario == FENCE -> taken : 0) }
        heddle_stream_submit(s)
        taken++
    od
    taken = 0
    if
    :: scenario == HELPING || scenario == FENCE -> goto drive
    :: scenario == FENCE -> s = 0; goto drive
    :: scenario == POLLING || scenario == CROWD -> value[ENDED] == TASKS // Stream.Ended, until it says so
        do
        :: x == TASKS -> goto retire
        :: else -> load(go_reads_ended, ENDED, x)
        od
    :: else
    fi
sleep:
    s = scenario == FENCE
    stream_sleep_until(s, 2 - s)
retire: skip // the application reads the results, and Go reuses the tasks' memory
    d_step {
        read(OUTPUT); read(OUTPUT + 1); after_all_readers()
        assert(runs[0] == TASKS && runs[UNITS - 1] == TASKS)
    }
}

// Ticket 1 has failed. Go retires it and lets later tasks run, and ticket 2 fails in turn. A fence
// on ticket 1 must fail whenever it is looked at.
proctype failure(byte me) {
    byte x, y
    if
    :: me == HOST -> // Stream.resumeAfterFailure
        store(go_marks_fence, FENCE_FAILED, true)
        store(go_resumes, SKIP_THROUGH, 1)
        update(submit, SUBMITTED, x, 2)
    :: me == 0 ->
        do
        :: x == 2 -> break
        :: else -> value[SUBMITTED] == 2; load(drive_reads_submitted, SUBMITTED, x)
        od
        store(end_sets_failed_at, FAILED_AT, 2)
        store(end_sets_skip_through, SKIP_THROUGH, NEVER)
    :: me == 1 -> // must_skip
        load(skip_reads_through, SKIP_THROUGH, x)
        load(skip_reads_failed_at, FAILED_AT, y)
        x = 1 <= x && 1 >= y
        load(skip_reads_fence, FENCE_FAILED, y)
        assert(x || y)
    fi
}

init {
    atomic {
        c_code {
            chosen = atoi(getenv("SCENARIO"));
            for (int i = 0; i < SITES; i++) order[i] = getenv("ORDERS")[i] - '0';
        }
#include "tracking.h"
        if
        :: chosen == FAILURE ->
            value[FAILED_AT] = 1; value[SKIP_THROUGH] = NEVER
            run failure(0); run failure(1); run failure(HOST)
        :: else ->
            value[NOTIFY_AT] = NEVER; value[NOTIFY_AT + 1] = NEVER; value[DEPENDENTS_LOCK] = 1
            value[IDLE] = (chosen == STANDBY -> 0 : (chosen == CROWD -> 2 : 1))
            run thread(HOST, chosen); run thread(0, chosen)
            if
            :: value[IDLE] == 2 -> run thread(1, chosen)
            :: else
            fi
        fi
    }
}
