// Pipes, under the names that clang calls. A pipe is a ring of packets behind
// the header that abi.Pipe describes. No function waits for another work-item.
#include "group.h"

// One end of a pipe. The counters only grow, and count packets.
struct __attribute__((aligned(64))) end {
    long credit; // how many more this end may reserve
    ulong reserved, committed;
    ulong published; // how many have been credited to the other end
};

struct ring {
    struct end read, write;
    uint capacity, packet_bytes;
    char __attribute__((aligned(128))) packets[];
};

typedef global struct ring *pipe_t;

// A reservation has its first slot in the low half and its length in the high half.
#define NO_RESERVATION 0

#define ORDER __ATOMIC_SEQ_CST
#define SCOPE __MEMORY_SCOPE_DEVICE

HELPER bool take_credit(global struct end *end, uint count) {
    // An overdraft of one happens only when nothing is left, so it fails nobody else.
    if (count == 1) {
        if (__scoped_atomic_fetch_sub(&end->credit, 1, ORDER, SCOPE) > 0)
            return true;
        __scoped_atomic_fetch_add(&end->credit, 1, ORDER, SCOPE);
        return false;
    }
    long credit = __scoped_atomic_load_n(&end->credit, ORDER, SCOPE);
    while (credit >= count)
        if (__scoped_atomic_compare_exchange_n(&end->credit, &credit, credit - count, false, ORDER, ORDER, SCOPE))
            return true;
    return false;
}

HELPER ulong reserve(pipe_t p, global struct end *end, uint count) {
    if (count == 0 || !take_credit(end, count))
        return NO_RESERVATION;
    return (ulong)count << 32 | __scoped_atomic_fetch_add(&end->reserved, count, ORDER, SCOPE) % p->capacity;
}

// Commits come in any order, so packets reach the other end whenever no reservation is open.
HELPER void commit(global struct end *end, global struct end *other, ulong reservation) {
    if (reservation == NO_RESERVATION)
        return;
    ulong committed = __scoped_atomic_add_fetch(&end->committed, reservation >> 32, ORDER, SCOPE);
    if (committed != __scoped_atomic_load_n(&end->reserved, ORDER, SCOPE))
        return;
    ulong published = __scoped_atomic_fetch_max(&end->published, committed, ORDER, SCOPE);
    if (published < committed)
        __scoped_atomic_fetch_add(&other->credit, committed - published, ORDER, SCOPE);
}

HELPER bool is_reserved(pipe_t p, ulong reservation, uint index, uint bytes) {
    return index < reservation >> 32 && bytes <= p->packet_bytes;
}

HELPER global char *packet(pipe_t p, ulong reservation, uint index) {
    ulong slot = (ulong)(uint)reservation + index;
    return p->packets + (slot < p->capacity ? slot : slot - p->capacity) * p->packet_bytes;
}

int __read_pipe_4(pipe_t p, ulong reservation, uint index, void *to, uint bytes, uint) {
    if (!is_reserved(p, reservation, index, bytes))
        return -1;
    __builtin_memcpy(to, packet(p, reservation, index), bytes);
    return 0;
}

int __write_pipe_4(pipe_t p, ulong reservation, uint index, void *from, uint bytes, uint) {
    if (!is_reserved(p, reservation, index, bytes))
        return -1;
    __builtin_memcpy(packet(p, reservation, index), from, bytes);
    return 0;
}

#define CONVERGENT __attribute__((convergent))

#define END_FUNCTIONS(this, other)                                                                                     \
    ulong __reserve_##this##_pipe(pipe_t p, uint count, uint, uint) { return reserve(p, &p->this, count); }            \
    void __commit_##this##_pipe(pipe_t p, ulong reservation, uint, uint) { commit(&p->this, &p->other, reservation); } \
    int __##this##_pipe_2(pipe_t p, void *data, uint bytes, uint align) {                                              \
        if (bytes > p->packet_bytes)                                                                                   \
            return -1;                                                                                                 \
        ulong reservation = reserve(p, &p->this, 1);                                                                   \
        int status = __##this##_pipe_4(p, reservation, 0, data, bytes, align);                                         \
        commit(&p->this, &p->other, reservation);                                                                      \
        return status;                                                                                                 \
    }                                                                                                                  \
    GROUP_FUNCTIONS(this, other, work_group, this_item(), __heddle_barrier)                                            \
    GROUP_FUNCTIONS(this, other, sub_group, this_lane(), __heddle_sub_group_barrier)

#define GROUP_FUNCTIONS(this, other, group, place, wait)                                        \
    ulong CONVERGENT __##group##_reserve_##this##_pipe(pipe_t p, uint count, uint, uint) {      \
        return group##_broadcast(place == 0 ? reserve(p, &p->this, count) : 0, 0);              \
    }                                                                                           \
    void CONVERGENT __##group##_commit_##this##_pipe(pipe_t p, ulong reservation, uint, uint) { \
        wait();                                                                                 \
        if (place == 0)                                                                         \
            commit(&p->this, &p->other, reservation);                                           \
    }

END_FUNCTIONS(read, write)
END_FUNCTIONS(write, read)

#define QUERIES(access)                                                                \
    uint __get_pipe_max_packets_##access(pipe_t p, uint, uint) { return p->capacity; } \
    uint __get_pipe_num_packets_##access(pipe_t p, uint, uint) {                       \
        long credit = __scoped_atomic_load_n(&p->read.credit, ORDER, SCOPE);           \
        return credit < 0 ? 0 : credit;                                                \
    }

QUERIES(ro)
QUERIES(wo)

ulong __null_reserve_id(void) { return NO_RESERVATION; }

struct ocl_reserveid;
bool OVERLOAD is_valid_reserve_id(struct ocl_reserveid *reservation) { return (ulong)reservation != NO_RESERVATION; }
