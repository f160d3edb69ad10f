package gpu

import (
	"time"

	"github.com/heddle-cl/heddle/internal/device"
)

// Launches that come in a burst are deferred: they wait in the backlog, and go to the driver together,
// as one graph if that sequence of kernels has come before (chain.go).
//
// OpenCL lets a command wait until its queue is flushed, so this is sound if the order stays the same
// and every flush, wait, fence and other command issues them first. A graph has no events between its
// launches, so the event of one completes with the last. That is allowed only where the launches behind
// it are brief: a long one could be waiting for the host to react to that very event.
const (
	// burstGap is the longest pause between the launches of a burst.
	burstGap = 20 * time.Microsecond
	// burstStart is how many of them are issued at once, which gives the GPU something to do.
	burstStart = 4
	// The deferred launches are issued when there are mostDeferred, or a multiple of deferralStep once
	// the first has waited for longestDeferral. Few lengths make for few graphs.
	mostDeferred, deferralStep = 32, 8
	longestDeferral            = 100 * time.Microsecond
	// flushAfter is when launches start although the application has not flushed them.
	flushAfter = 200 * time.Microsecond
)

// deferral is guarded by executor.mu.
type deferral struct {
	// deferred counts the launches that are kept back. If there are any, they are the whole backlog,
	// and nothing is pumping it.
	deferred int
	// observed says that one of them has an event.
	observed bool
	// burst counts the launches since the last pause, flush or other command.
	burst int
	// The times of the first deferred launch, and of the last launch of the burst.
	firstAt, latestAt int64

	timer    *time.Timer
	timerSet bool
}

// chainable reports whether a command is a single grid that needs nothing around it.
func chainable(command *device.Command) bool {
	return command.Op == device.OpLaunch && !command.Profile && len(command.After) == 0 &&
		!command.Launch.Concurrent && planOf(command).chainable
}

// Flush issues the deferred launches.
func (e *executor) Flush() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.flush()
}

// flushUnasked serves applications that count on launches to start without a flush.
func (e *executor) flushUnasked() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.timerSet = false
	switch {
	case e.deferred == 0:
	case device.Now()-e.latestAt > int64(burstGap):
		e.device.context.UnlessExiting(e.flush)
	default:
		e.setTimer()
	}
}

// The methods below need mu, and may release it for a while.

// tryDefer submits the command if it belongs to a burst. Otherwise it issues those before it.
func (e *executor) tryDefer(command *device.Command) bool {
	if !chainable(command) || (command.Observed || e.observed) && !planOf(command).brief {
		e.flush()
		return false
	}
	now := device.Now()
	if e.burst > 0 && now-e.latestAt > int64(burstGap) {
		e.flush()
	}
	e.burst++
	if e.deferred == 0 {
		if e.burst <= burstStart || e.issued < e.submitted || e.pumping || e.displaced || e.skips(e.submitted+1) {
			return false
		}
		e.firstAt = now
		e.setTimer()
	}
	e.backlog = append(e.backlog, command)
	e.submitted++
	e.deferred++
	e.observed, e.latestAt = e.observed || command.Observed, now
	if e.deferred == mostDeferred || e.deferred%deferralStep == 0 && now-e.firstAt > int64(longestDeferral) {
		e.issueDeferred()
		e.latestAt = device.Now()
	}
	return true
}

func (e *executor) flush() {
	e.burst = 0
	e.issueDeferred()
}

func (e *executor) issueDeferred() {
	if e.deferred == 0 {
		return
	}
	launches, observed, last := e.backlog, e.observed, e.submitted
	e.deferred, e.observed, e.pumping = 0, false, true
	e.mu.Unlock()
	issued := e.runChain(launches)
	e.mu.Lock()
	if issued {
		clear(e.backlog[:len(launches)])
		e.backlog, e.issued, e.unmarked = e.backlog[len(launches):], last, true
		if observed {
			e.mark()
		}
	}
	e.pump(last)
}

func (e *executor) setTimer() {
	switch {
	case e.timer == nil:
		e.timer = time.AfterFunc(flushAfter, func() { inBackground(e.flushUnasked) })
	case !e.timerSet:
		e.timer.Reset(flushAfter)
	}
	e.timerSet = true
}
