// Package pooltest has kernels in C, so that the pool can be tested without a compiler.
package pooltest

/*
#cgo CFLAGS: -O1 -Wall -Wextra -Werror
#include <sched.h>
#include <stdint.h>

struct args { uint64_t *words; uint64_t value; };
struct launch { uint64_t sizes[13]; const struct args *args; };

#define KERNEL(name) \
    static void name##_group(uint64_t *words, uint64_t value, uint64_t group); \
    void name(const struct launch *launch, uint64_t *scratch, uint64_t first, uint64_t count) { \
        for (uint64_t group = first; group < first + count; group++) { \
            ((volatile uint64_t *)scratch)[-1] = group; \
            name##_group(launch->args->words, launch->args->value, group); \
        } \
    } \
    static void name##_group(uint64_t *words, uint64_t value, uint64_t group)

KERNEL(pooltest_step) { words[group] = words[group] * 3 + value; }

KERNEL(pooltest_store) { if (group == value) *(volatile uint64_t *)words = 1; }

// As in generated code, a trap is an undefined instruction.
#ifdef __aarch64__
#define __builtin_trap() __asm__ volatile("udf 0")
#endif

KERNEL(pooltest_trap) { if (group == value && words) __builtin_trap(); }

KERNEL(pooltest_recurse) {
    volatile uint64_t frame[512];
    frame[0] = group;
    if (value > 0) pooltest_recurse_group(words, value - 1, group);
    words[0] = frame[0];
}

KERNEL(pooltest_meet) {
    __atomic_fetch_add(words, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(words, __ATOMIC_SEQ_CST) < value) sched_yield();
    (void)group;
}
*/
import "C"

import (
	"encoding/binary"
	"unsafe"
)

// The kernels. Each has an array of words and a value as its arguments.
var (
	// Step sets each group's word to three times itself plus the value.
	Step = uintptr(C.pooltest_step)
	// Store writes the first word, in the group that the value names.
	Store = uintptr(C.pooltest_store)
	// Trap traps in the group that the value names.
	Trap = uintptr(C.pooltest_trap)
	// Recurse uses as many pages of stack as the value says.
	Recurse = uintptr(C.pooltest_recurse)
	// Meet adds one to the first word, and spins until that reaches the value.
	Meet = uintptr(C.pooltest_meet)
)

// WildAccess is the report of an access outside the address space. arm64 ignores an address's top byte, and names the rest.
var WildAccess = map[string]string{"amd64": "outside the address space", "arm64": "invalid memory access"}

// Args returns an argument block.
func Args(words, value uint64) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, words), value)
}

// At returns the values at an address outside the Go heap.
func At[T any](address uint64, count int) []T {
	return unsafe.Slice(*(**T)(unsafe.Pointer(&address)), count)
}
