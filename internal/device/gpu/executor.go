package gpu

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// executor runs a queue's commands on one stream.
//
// A command is submitted by the core, issued when it is handed to the stream, ended when the host knows
// that it has run, and then retired by the core. Most are issued as they are submitted. One that has to
// wait for the GPU to be issued, such as a copy of pageable memory, goes to the backlog with all that
// follow it. A waiting thread or a goroutine then pumps the backlog, that is, issues its commands in
// order. Launches that come in a burst also wait there for a moment; see deferred.go.
type executor struct {
	device *Device
	stream Stream
	// work is where commands go: the stream, or a graph that is being built.
	work     Sequence
	spinTime time.Duration

	// Only the thread that is issuing uses these.
	*parameters
	printfBuffer block
	chains       chains

	mu       sync.Mutex
	progress sync.Cond // broadcast when issued has reached wanted, or pumping has stopped
	wanted   device.Ticket
	// ended <= issued <= submitted
	ended, issued, submitted device.Ticket
	backlog                  []*device.Command
	pumping                  bool
	pumpWanted               bool    // a goroutine is on its way
	marks                    []*mark // by ticket, all above ended
	unmarked                 bool    // the stream has work after the last mark
	receipts                 []receipt
	lastEnd                  int64
	signal                   signal
	deferral
	handover
	failures
}

// parameters is what the driver reads during a launch. C may see no object that holds Go pointers.
type parameters struct {
	record abi.GPULaunch
	// descriptors must follow record.
	descriptors [abi.MaxGPUDescriptors]abi.GPUDescriptor
	fetch       Fetch
	grid        Grid
}

// receipt holds what Retire needs to know of a command. Most commands have none.
type receipt struct {
	ticket     device.Ticket
	err        error
	start, end event
	counters   *device.Counters
	// signal is the address to which the kernel writes the ticket, or 0.
	signal uint64
	// isBehind says that earlier commands may still be running as this one is issued.
	isBehind bool
	// scratch is memory that the command alone uses.
	scratch []block
}

func (r *receipt) borrow(from *pool, size uint64) (block, error) {
	b, err := from.take(size)
	if err == nil {
		r.scratch = append(r.scratch, b)
	}
	return b, err
}

func (r *receipt) release(d *Device) {
	d.events.put(r.start)
	d.events.put(r.end)
	for _, b := range r.scratch {
		b.Free()
	}
}

// NewExecutor makes a stream.
func (d *Device) NewExecutor(options device.ExecutorOptions) (device.Executor, error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	stream, err := d.context.NewStream(options.Priority)
	if err != nil {
		return nil, d.explain(err)
	}
	e := &executor{device: d, stream: stream, work: stream, parameters: new(parameters), spinTime: spinTimeFor(options.Throttle)}
	e.progress.L, e.priority = &e.mu, options.Priority
	return e, nil
}

// Submit never fails: Retire reports every error.
func (e *executor) Submit(command *device.Command) (device.Ticket, error) {
	if command.Op == device.OpBatch {
		e.device.adopt(command.Batch)
	}
	ready := !needsHost(command) && !slices.ContainsFunc(command.After, isPending)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.tryDefer(command) {
		return e.submitted, nil
	}
	e.submitted++
	if ready && e.issued+1 == e.submitted {
		e.issueNext(command)
		e.latestAt = device.Now()
		return e.submitted, nil
	}
	e.backlog = append(e.backlog, command)
	if !command.Awaited {
		e.startPump()
	}
	return e.submitted, nil
}

func isPending(f device.Fence) bool {
	other := f.Executor.(*executor)
	other.mu.Lock()
	defer other.mu.Unlock()
	if other.issued < f.Ticket {
		other.flush()
	}
	return other.issued < f.Ticket
}

func (e *executor) Ended() device.Ticket {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.poll()
	return e.ended
}

func (e *executor) Wait(ticket device.Ticket, mode device.WaitMode) {
	spinTime := e.spinTime
	if mode == device.Idle {
		spinTime = 0
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if mode != device.Idle {
		e.flush()
		e.awaitSignal(ticket, spinTime)
	}
	_ = e.withMark(ticket, true, func(marked event) error { return e.device.await(marked, spinTime) }) // Retire reports it
}

func (e *executor) Retire(ticket device.Ticket) device.Outcome {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ended < ticket {
		e.poll()
	}
	outcome := device.Outcome{Err: e.retireFailure(ticket)}
	if len(e.receipts) == 0 || e.receipts[0].ticket != ticket {
		return outcome
	}
	r := e.receipts[0]
	e.receipts = e.receipts[1:]
	outcome.Err, outcome.Counters = cmp.Or(r.err, outcome.Err), r.counters
	if outcome.Err == nil && r.end.handle != 0 {
		// A command that ended before the GPU was lost has no times, but it did not fail.
		if start, end, err := e.device.times(r.start, r.end); err == nil {
			outcome.Start = max(start, e.lastEnd)
			outcome.End = max(end, outcome.Start)
			e.lastEnd = outcome.End
		}
	}
	r.release(e.device)
	return outcome
}

func (e *executor) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.advance(e.submitted)
	for _, b := range []block{e.printfBuffer, e.signal.word} {
		if b.slab != nil {
			b.Free()
		}
	}
	for _, c := range e.chains {
		c.destroy()
	}
	_ = e.stream.Destroy() // fails only on a lost GPU
}

// The methods below need mu, and may release it for a while.

// startPump has a goroutine issue the backlog. A thread that comes to wait sooner does the work itself,
// which saves waking two threads in turn.
func (e *executor) startPump() {
	if e.pumpWanted || !e.needsPump() {
		return
	}
	e.pumpWanted = true
	inBackground(func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.pumpWanted = false
		if e.needsPump() {
			e.pumping = true
			e.pump(^device.Ticket(0))
		}
	})
}

func (e *executor) needsPump() bool { return !e.pumping && len(e.backlog) > e.deferred }

// issueThrough returns once a command has been issued, and does the work if nobody else is.
func (e *executor) issueThrough(ticket device.Ticket) {
	for e.issued < ticket {
		switch {
		case e.deferred > 0:
			e.flush()
		case e.pumping:
			if e.wanted <= e.issued || ticket < e.wanted {
				e.wanted = ticket
			}
			e.progress.Wait()
		default:
			e.pumping = true
			e.pump(ticket)
		}
	}
}

func (e *executor) pump(last device.Ticket) {
	for len(e.backlog) > 0 && e.issued < last {
		command := e.backlog[0]
		e.backlog[0], e.backlog = nil, e.backlog[1:]
		e.issueNext(command)
		if e.issued >= e.wanted {
			e.progress.Broadcast()
		}
	}
	e.pumping = false
	e.progress.Broadcast()
	e.startPump()
}

// issueInOrder puts the stream behind all that a command follows, and issues it.
func (e *executor) issueInOrder(command *device.Command, r *receipt) (finished bool, err error) {
	fences := command.After
	if e.takeStream(command) {
		fences = nil
	} else if err := e.rejoin(); err != nil {
		e.settle(err) // No later mark would cover the commands before this one.
		return false, err
	}
	r.signal, r.isBehind = e.expectSignal(command), e.ended < e.issued || len(command.After) > 0
	e.mu.Unlock()
	finished, err = e.issue(command, fences, r)
	e.mu.Lock()
	if err == nil && len(command.After) > 0 {
		e.followed = command.After[len(command.After)-1]
	}
	return finished, err
}

func (e *executor) issueNext(command *device.Command) {
	r := receipt{ticket: e.issued + 1}
	observed := command.Observed || command.Awaited
	empty := command.Op == device.OpMarker && !command.Profile && len(command.After) == 0
	finished := false
	if e.skips(r.ticket) {
		r.err, empty = cmp.Or(e.device.lost(), device.ErrFence), true
	} else {
		finished, r.err = e.issueInOrder(command, &r)
	}
	e.issued = r.ticket
	if r.err != nil {
		r.err = e.device.explain(r.err)
		e.refuse(r.ticket)
	}
	if r.err != nil || r.start.handle != 0 || r.scratch != nil {
		e.receipts = append(e.receipts, r)
	}
	switch {
	case finished && r.err == nil:
		e.advance(e.issued)
	case r.err != nil && e.device.lost() != nil:
		e.settle(r.err)
	case empty && !e.unmarked && len(e.marks) == 0:
		e.advance(e.issued)
	case empty && !e.unmarked:
		// Nothing has entered the stream since the last mark, so that stands for this command too.
		e.marks[len(e.marks)-1].ticket = e.issued
	default:
		e.unmarked = true
		if observed {
			e.mark()
		}
	}
}
