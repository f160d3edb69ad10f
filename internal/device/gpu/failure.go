package gpu

import (
	"cmp"
	"math"

	"github.com/heddle-cl/heddle/internal/device"
)

// failures is what an executor knows of commands that went wrong. None of it outlasts them: if the
// GPU is lost, each later command finds that out for itself. It is guarded by executor.mu.
type failures struct {
	// After a command could not be issued, those submitted until it is retired are not issued either.
	// They have the tickets above refused, up to skipThrough.
	refused, skipThrough device.Ticket
	// unknown lists the commands that were issued, and that the driver could not see to their end.
	unknown []failedRange
}

type failedRange struct {
	first, last device.Ticket
	err         error
}

// The methods below need mu.

// refuse notes a command that could not be issued.
func (f *failures) refuse(ticket device.Ticket) {
	if !f.skips(ticket) {
		f.refused, f.skipThrough = ticket, math.MaxUint64
	}
}

// skips reports whether a command was refused, or lies behind one that was.
func (f *failures) skips(ticket device.Ticket) bool {
	return f.refused <= ticket && ticket <= f.skipThrough
}

// retireFailure returns the error of a command that was issued, if it has one.
func (e *executor) retireFailure(ticket device.Ticket) error {
	if ticket == e.refused {
		e.skipThrough = e.submitted
	}
	if len(e.unknown) == 0 || ticket < e.unknown[0].first {
		return nil
	}
	failed := e.unknown[0]
	if ticket == failed.last {
		e.unknown = e.unknown[1:]
	}
	return failed.err
}

// settle ends every issued command, after an event could not be recorded or read. On a GPU that
// still works they may be running, and their memory must not be freed under them, so it waits for the
// stream instead. If that fails too, they all fail: the driver does not say which was at fault.
func (e *executor) settle(cause error) {
	if e.ended == e.issued {
		return
	}
	err := e.device.explain(cause)
	if e.device.lost() == nil {
		err = e.device.explain(cmp.Or(e.rejoin(), e.stream.Synchronise()))
	}
	if err != nil {
		e.unknown = append(e.unknown, failedRange{e.ended + 1, e.issued, err})
	}
	e.advance(e.issued)
}
