package gpu

import (
	"cmp"
	"slices"

	"github.com/heddle-cl/heddle/internal/device"
)

// mark is an event after a command. Recording one costs half as much as a launch, so a command
// gets one only if the application holds its event or blocks for it, or when somebody asks how far the
// stream is.
//
// A stream runs in order, so a mark proves the end of every command before it. A command without a
// mark of its own is seen to end with a later one, which the application cannot tell: it has no event
// by which to wait for that command alone.
type mark struct {
	event
	ticket device.Ticket
	// holders counts the executor's list and the threads that use the event.
	holders int
}

// The methods below need mu.

// withMark calls use with the first mark at or after a command, unless the command has ended. It
// releases mu meanwhile. waits says that use returns only once the event has happened.
func (e *executor) withMark(ticket device.Ticket, waits bool, use func(event) error) error {
	e.issueThrough(ticket)
	if e.ended < ticket && (len(e.marks) == 0 || e.marks[len(e.marks)-1].ticket < ticket) {
		e.mark()
	}
	if e.ended >= ticket {
		return nil
	}
	i, _ := slices.BinarySearchFunc(e.marks, ticket, func(m *mark, t device.Ticket) int { return cmp.Compare(m.ticket, t) })
	m := e.marks[i]
	m.holders++
	e.mu.Unlock()
	err := use(m.event)
	e.mu.Lock()
	switch {
	case waits && err == nil:
		e.advance(m.ticket)
	case waits && e.ended < ticket:
		e.settle(err)
	}
	e.release(m)
	return err
}

// mark covers every issued command with a mark, or else ends them.
func (e *executor) mark() {
	if !e.unmarked {
		return
	}
	recorded, err := e.device.events.record(e.stream, false)
	if err != nil {
		e.settle(err)
		return
	}
	e.marks = append(e.marks, &mark{event: recorded, ticket: e.issued, holders: 1})
	e.unmarked = false
}

func (e *executor) release(m *mark) {
	m.holders--
	if m.holders == 0 {
		e.device.events.put(m.event)
	}
}

func (e *executor) poll() {
	e.seeSignal()
	e.mark()
	// Each query takes as long as half a launch, so it halves the marks that are in doubt. The last
	// comes first, and then the first, since mostly all have been passed or none.
	for doubtful, queries := len(e.marks), 0; doubtful > 0; queries++ {
		i := [...]int{doubtful - 1, 0, doubtful / 2}[min(queries, 2)]
		done, err := e.device.context.Poll(e.marks[i].handle, 0)
		switch {
		case err != nil:
			e.settle(err)
			return
		case done:
			e.advance(e.marks[i].ticket)
			doubtful -= i + 1
		default:
			doubtful = i
		}
	}
}

// advance notes that the commands up to a ticket have ended.
func (e *executor) advance(ticket device.Ticket) {
	e.ended = max(e.ended, ticket)
	passed := 0
	for ; passed < len(e.marks) && e.marks[passed].ticket <= e.ended; passed++ {
		e.release(e.marks[passed])
	}
	if passed == len(e.marks) {
		e.marks = e.marks[:0]
	} else {
		e.marks = e.marks[passed:]
	}
	e.unmarked = e.unmarked && e.ended < e.issued
}
