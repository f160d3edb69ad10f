// A weak memory, after C11's and so weaker than Arm's.
//
// A thread knows a location if its latest write happens before the thread's next step. A release
// leaves what the writer knows in the location, and an acquire takes it from there.
//
// An atomic load of a location that the thread does not know may return the value before the latest,
// unless the load and that write are both sequentially consistent. That is how a store comes to pass
// a later load, and a load an earlier one. Older values are not kept.
//
// Plain memory must be known to whoever reads or writes it. Anything else is a data race, which
// covers every way in which a processor or a compiler could reorder those accesses.

#define RELAXED 0
#define ACQ_REL 1
#define SEQ_CST 2

// The test sets these two. Staleness is tracked only where some access is weak, which saves states.
hidden byte order[SITES];
hidden int tracked;

byte value[ATOMICS], previous[ATOMICS];
int knows[THREADS] = -1, released[ATOMICS];
int weakly_written;
hidden byte each;

#define BIT(location) (1 << (location))
#define KNOWN(location) (knows[me] & BIT(location))

inline outdate(location) {
    for (each : 0 .. ATOMICS - 1) { released[each] = released[each] & ~BIT(location) }
    for (each : 0 .. THREADS - 1) { knows[each] = knows[each] & ~BIT(location) }
    knows[me] = knows[me] | BIT(location)
}

inline take(strength, location) {
    knows[me] = knows[me] | BIT(location) | (strength > RELAXED -> released[location] : 0)
}

// An update continues the release sequence of the write before it.
inline put(strength, location, new, continues) {
    if
    :: tracked & BIT(location) ->
        outdate(location)
        previous[location] = value[location]
        weakly_written = weakly_written & ~BIT(location) | (strength < SEQ_CST -> BIT(location) : 0)
    :: else
    fi
    value[location] = new
    released[location] = (continues -> released[location] : 0) | (strength > RELAXED -> knows[me] : 0)
    released[location] = released[location] & (tracked | (CARRIES_PLAIN(location) -> -BIT(ATOMICS) : 0))
}

inline load(site, location, result) {
    if
    :: d_step { result = value[location]; take(order[site], location) }
    :: d_step { !KNOWN(location) && (order[site] < SEQ_CST || weakly_written & BIT(location)) -> result = previous[location] }
    fi
}

inline store(site, location, new) { d_step { put(order[site], location, new, false) } }

// The new value is an expression in old.
inline update(site, location, old, new) {
    d_step { old = value[location]; take(order[site], location); put(order[site], location, new, true) }
}

// Leaves the value that it found in found.
inline compare_and_swap(site, location, expected, new, found) {
    d_step {
        found = value[location]
        take(order[site], location)
        if
        :: found == expected -> put(order[site], location, new, true)
        :: else
        fi
    }
}

// A semaphore, or with a count of one a mutex.
inline post(location) { d_step { put(ACQ_REL, location, value[location] + 1, true) } }
inline wait(location) { d_step { value[location] > 0 -> take(ACQ_REL, location); value[location]-- } }

// These two go inside a d_step.
inline read(location) { assert(KNOWN(location)) }
inline write(location) { assert(KNOWN(location)); outdate(location) }
