package pool

// #include "pool.h"
import "C"

import (
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
)

// Upgrade is the arrival of a kernel's best code, before which its launches run quick code.
// It is not safe for concurrent use.
type Upgrade struct {
	c      C.struct_heddle_upgrade
	pinner runtime.Pinner
}

// gates holds those that are open. Like any stream, a gate is never freed.
var gates struct {
	sync.Mutex
	spare []*C.struct_heddle_stream
}

// NewUpgrade lets quick code run for so long in one launch, and for so long in all. Launches then
// wait until Arrive is called. It returns nil if memory has run out.
func NewUpgrade(eachLaunch, inAll time.Duration) *Upgrade {
	gates.Lock()
	defer gates.Unlock()
	var gate *C.struct_heddle_stream
	if last := len(gates.spare) - 1; last >= 0 {
		gate, gates.spare = gates.spare[last], gates.spare[:last]
	} else if gate = C.heddle_gate_new(); gate == nil {
		return nil
	}
	u := &Upgrade{c: C.struct_heddle_upgrade{
		gate: gate, ticket: C.heddle_gate_close(gate), launch_time: C.int64_t(eachLaunch), time_left: C.int64_t(inAll),
	}}
	u.pinner.Pin(u)
	return u
}

// Arrive is called once, when every Successor is set.
func (u *Upgrade) Arrive() {
	C.heddle_gate_open(u.c.gate)
	gates.Lock()
	defer gates.Unlock()
	gates.spare = append(gates.spare, u.c.gate)
}

// Close is called when no task of the kernel is left.
func (u *Upgrade) Close() { u.pinner.Unpin() }

// Successor says how launches of one range go on in the best code.
type Successor struct{ c C.struct_heddle_successor }

// NewSuccessor returns one that lives until Close.
func (u *Upgrade) NewSuccessor() *Successor {
	s := &Successor{C.struct_heddle_successor{upgrade: addressOf(&u.c)}}
	u.pinner.Pin(s)
	return s
}

// Set gives the best code, and its work-group size for a range of so many work-items.
func (s *Successor) Set(kernel Kernel, local [3]uint64, items uint64) {
	s.c.entry, s.c.scratch_bytes = C.uint64_t(kernel.Entry), C.uint64_t(kernel.ScratchBytes)
	s.c.timing_key = timingKey(uint64(kernel.Entry), items)
	for d, size := range local {
		s.c.tile[d] = C.uint64_t(size)
	}
}

// Switch describes the way of a launch from quick code to the best.
type Switch struct {
	To *Successor
	// Tiled says that the quick code's groups are single work-items, and that the best code may cut
	// the range in any way. Otherwise both run the same groups.
	Tiled bool
	// Most bounds the groups that quick code runs. With Forced it runs that many, whatever the time.
	Most   uint64
	Forced bool
}

// The launch record starts with a heddle_cut.
var _ = [1]struct{}{}[unsafe.Offsetof(abi.CPULaunch{}.Groups)-unsafe.Offsetof(C.struct_heddle_cut{}.groups)]

// StartQuickly follows Launch, and says that its kernel is quick code, and neither Concurrent nor Bounded.
func (s *Stream) StartQuickly(how Switch) {
	placed, record := &place[C.struct_heddle_switch](s, 1, cacheLine)[0], at[abi.CPULaunch](s.next.work)
	*placed = C.struct_heddle_switch{
		successor: addressOf(&how.To.c), scratch_bytes: addressOf(&record.ScratchBytes), origin: addressOf(&record.Origin),
		most: C.uint64_t(how.Most), tiled: C.bool(how.Tiled), forced: C.bool(how.Forced),
	}
	s.next.tiers = addressOf(placed)
}
