package core

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/device"
)

// Call makes a command that runs f on a goroutine.
func (q *Queue) Call(f func() error) *Command {
	c := q.newCommand(device.OpMarker)
	c.onHost, c.watched = f, true
	return c
}

// CallWith is Call for a function that reads and writes buffers. It returns their
// addresses in host memory; nil for a nil buffer.
func (q *Queue) CallWith(buffers []*Mem, f func() error) (*Command, []unsafe.Pointer, error) {
	c, pointers := q.Call(f), make([]unsafe.Pointer, len(buffers))
	for i, m := range buffers {
		if m == nil {
			continue
		}
		address, err := c.use(use{mem: m, size: m.size, domain: hostDomain, argument: -1, access: reads | writes})
		if err != nil {
			c.Discard()
			return nil, nil, err
		}
		pointers[i] = pointerTo(address)
	}
	return c, pointers, nil
}

// The operations of futex(2) that work between processes.
const (
	futexWait = 0
	futexWake = 1
)

// WriteSignal makes a command that stores a 32-bit value in a buffer's host
// memory, and wakes those who wait for it, in any process that shares the memory.
func (q *Queue) WriteSignal(m *Mem, offset uint64, value uint32) (*Command, error) {
	return q.callOnWord(m, offset, writes, func(word *uint32) {
		atomic.StoreUint32(word, value)
		_, _, _ = unix.Syscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, math.MaxInt32) // waiters also poll
	})
}

// AwaitSignal makes a command that ends when a 32-bit value in a buffer's host
// memory is at least the given one.
func (q *Queue) AwaitSignal(m *Mem, offset uint64, least uint32) (*Command, error) {
	return q.callOnWord(m, offset, reads, func(word *uint32) {
		// A plain store wakes nobody, so the wait times out, at growing intervals.
		const shortest, longest = 50 * time.Microsecond, 10 * time.Millisecond
		for interval := shortest; ; interval = min(2*interval, longest) {
			seen := atomic.LoadUint32(word)
			if seen >= least {
				return
			}
			timeout := unix.NsecToTimespec(int64(interval))
			_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(seen), uintptr(unsafe.Pointer(&timeout)), 0, 0)
		}
	})
}

func (q *Queue) callOnWord(m *Mem, offset uint64, how access, f func(word *uint32)) (*Command, error) {
	const wordBytes = 4
	if err := m.checkRange(offset, wordBytes); err != nil {
		return nil, err
	}
	var address uint64
	c := q.Call(func() error {
		f((*uint32)(pointerTo(address)))
		return nil
	})
	address, err := c.use(use{mem: m, offset: offset, size: wordBytes, domain: hostDomain, argument: -1, access: how})
	address += offset
	if err == nil && address%wordBytes != 0 {
		err = fmt.Errorf("%w: a signal's address must be a multiple of %d", ErrValue, wordBytes)
	}
	return c.discardIf(err)
}
