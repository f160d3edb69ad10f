package pool

// #include "pool.h"
import "C"

import (
	"runtime"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device"
)

const (
	blockBytes  = 16 << 10
	spareBlocks = 16
	cacheLine   = 64
)

// arena holds a stream's tasks and all that they refer to. It frees in the order
// in which it allocates, so workers read memory in sequence.
type arena struct {
	blocks []*block // oldest first
	spare  []*block
	next   uintptr // within the last block
}

type block struct {
	bytes  []byte
	pinner runtime.Pinner
	// user is the last task with anything in the block.
	user device.Ticket
}

// alloc returns uninitialised memory for a task. The alignment is a power of two.
func (a *arena) alloc(size, align uintptr, user device.Ticket) unsafe.Pointer {
	for {
		if n := len(a.blocks) - 1; n >= 0 {
			b := a.blocks[n]
			start := a.next + -(uintptr(unsafe.Pointer(&b.bytes[0]))+a.next)&(align-1)
			if start+size < uintptr(len(b.bytes)) {
				a.next, b.user = start+size, user
				return unsafe.Pointer(&b.bytes[start])
			}
		}
		a.grow(size + align)
	}
}

func (a *arena) grow(size uintptr) {
	var b *block
	if n := len(a.spare) - 1; n >= 0 && size <= blockBytes {
		b, a.spare = a.spare[n], a.spare[:n]
	} else {
		b = &block{bytes: make([]byte, max(size, blockBytes))}
		b.pinner.Pin(&b.bytes[0])
	}
	a.blocks, a.next = append(a.blocks, b), 0
}

// A mark is the end of what an arena has allocated.
type mark struct {
	blocks int
	next   uintptr
}

func (a *arena) mark() mark { return mark{len(a.blocks), a.next} }

// rewind frees what was allocated since the mark. A block that was begun since then stays the last.
func (a *arena) rewind(to mark) {
	a.next = 0
	if len(a.blocks) == to.blocks {
		a.next = to.next
	}
}

// extend hands the latest allocation on to a later task.
func (a *arena) extend(user device.Ticket) { a.blocks[len(a.blocks)-1].user = user }

// retire frees the blocks that no task after the ticket uses.
func (a *arena) retire(ticket device.Ticket) {
	for len(a.blocks) > 1 && a.blocks[0].user <= ticket {
		b := a.blocks[0]
		a.blocks[0], a.blocks = nil, a.blocks[1:]
		if len(a.spare) < spareBlocks && len(b.bytes) == blockBytes {
			a.spare = append(a.spare, b)
		} else {
			b.pinner.Unpin()
		}
	}
}

func (a *arena) free() {
	for _, b := range append(a.blocks, a.spare...) {
		b.pinner.Unpin()
	}
	*a = arena{}
}

// place allocates count values for the task that is being written.
func place[T any](s *Stream, count int, align uintptr) []T {
	var value T
	return unsafe.Slice((*T)(s.arena.alloc(uintptr(count)*unsafe.Sizeof(value), align, s.last+1)), count)
}

func addressOf[T any](p *T) C.uint64_t { return C.uint64_t(uintptr(unsafe.Pointer(p))) }

// at is for addresses within an arena, which is pinned.
func at[T any](address C.uint64_t) *T { return *(**T)(unsafe.Pointer(&address)) }

func word(p *C.uint64_t) *uint64 { return (*uint64)(unsafe.Pointer(p)) }
