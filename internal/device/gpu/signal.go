package gpu

import (
	"sync/atomic"
	"time"

	"github.com/heddle-cl/heddle/internal/device"
)

// signalSpinTime is how long a thread looks for a signal before it records a mark, which would
// also tell it of a fault.
const signalSpinTime = 30 * time.Microsecond

// signal is a word of pinned memory in which a kernel of one block writes its ticket as it ends.
// The host sees that 1.5 µs sooner than an event.
//
// The ticket proves the end of the command, and of all before it, because the stream was idle when the
// kernel was issued, and the kernel writes it with release order at system scope, after a barrier
// behind every other access of its only block. A kernel that faults writes nothing, and the event that
// the waiting thread goes on to record reports the fault.
type signal struct {
	word block
	// ticket is that of the latest kernel that writes the word.
	ticket device.Ticket
}

func (s *signal) value() *atomic.Uint64 { return (*atomic.Uint64)(pointerTo(s.word.address)) }

// The methods below need mu.

// expectSignal returns where the next command is to signal, or 0. Only a kernel on an idle stream
// does: the write would hold up those behind it.
func (e *executor) expectSignal(command *device.Command) uint64 {
	if e.ended < e.issued || !chainable(command) || !planOf(command).signals() {
		return 0
	}
	if e.signal.word.slab == nil {
		word, err := e.device.pinned.take(8)
		if err != nil {
			return 0
		}
		e.signal.word = word
		e.signal.value().Store(0)
	}
	e.signal.ticket = e.issued + 1
	return e.signal.word.address
}

// seeSignal advances if the kernel has ended, and reports whether it is still to be waited for.
func (e *executor) seeSignal() (pending bool) {
	ticket := e.signal.ticket
	if ticket <= e.ended || ticket > e.issued {
		return false
	}
	if device.Ticket(e.signal.value().Load()) != ticket {
		return true
	}
	e.advance(ticket)
	return false
}

// awaitSignal polls briefly if the command signals, and lets others have mu meanwhile.
func (e *executor) awaitSignal(ticket device.Ticket, spinTime time.Duration) {
	if ticket != e.signal.ticket {
		return
	}
	for deadline := device.Now() + int64(min(spinTime, signalSpinTime)); e.seeSignal(); {
		e.mu.Unlock()
		late := device.Now() > deadline
		e.mu.Lock()
		if late {
			return
		}
	}
}
