package gpu

import (
	"time"

	"github.com/heddle-cl/heddle/internal/device"
)

const (
	// rushGap is the longest pause between the launches of a rush.
	rushGap = 20 * time.Microsecond
	// rushStart is how many of them are issued at once, which gives the GPU something to do.
	rushStart = 4
	// A gathering ends at mostGathered, or at a multiple of gatherStep once it has lasted
	// longestGathering. Few lengths make for few graphs.
	mostGathered, gatherStep = 32, 8
	longestGathering         = 100 * time.Microsecond
	// forgottenAfter is when launches start although the application has not flushed them.
	forgottenAfter = 200 * time.Microsecond
)

// gathering keeps launches that come in a rush in the backlog, to issue them as one graph.
// It is guarded by executor.mu.
type gathering struct {
	// gathered is 0, or the length of the backlog while nothing pumps it.
	gathered int
	// observed says that one of them has an event, which cannot complete before the last.
	observed bool
	// rush counts the launches since the last pause, flush or other command.
	rush          int
	began, latest int64 // the times of the first gathered launch, and of the last in the rush
	alarm         *time.Timer
	alarmed       bool
}

// chainable reports whether a command is a single grid that needs nothing around it.
func chainable(command *device.Command) bool {
	return command.Op == device.OpLaunch && !command.Profile && len(command.After) == 0 &&
		!command.Launch.Concurrent && planOf(command).chainable
}

// Flush issues the gathered launches.
func (e *executor) Flush() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.flush()
}

// The methods below need mu, and may release it for a while.

// gather takes the command if it belongs to a rush. Otherwise it issues those before it.
func (e *executor) gather(command *device.Command) bool {
	// An event waits only for brief kernels besides its own.
	if !chainable(command) || (command.Observed || e.observed) && !planOf(command).brief {
		e.flush()
		return false
	}
	now := device.Now()
	if e.rush > 0 && now-e.latest > int64(rushGap) {
		e.flush()
	}
	e.rush++
	if e.gathered == 0 {
		if e.rush <= rushStart || e.issued < e.submitted || e.pumping || e.skips(e.submitted+1) {
			return false
		}
		e.began = now
		e.setAlarm()
	}
	e.backlog = append(e.backlog, command)
	e.submitted++
	e.gathered++
	e.observed, e.latest = e.observed || command.Observed, now
	if e.gathered == mostGathered || e.gathered%gatherStep == 0 && now-e.began > int64(longestGathering) {
		e.issueGathered()
		e.latest = device.Now()
	}
	return true
}

func (e *executor) flush() {
	e.rush = 0
	e.issueGathered()
}

func (e *executor) issueGathered() {
	if e.gathered == 0 {
		return
	}
	launches, observed, last := e.backlog, e.observed, e.submitted
	e.gathered, e.observed, e.pumping = 0, false, true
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

func (e *executor) setAlarm() {
	switch {
	case e.alarm == nil:
		e.alarm = time.AfterFunc(forgottenAfter, func() { inBackground(e.issueForgotten) })
	case !e.alarmed:
		e.alarm.Reset(forgottenAfter)
	}
	e.alarmed = true
}

// issueForgotten serves applications that count on launches to start without a flush. It takes mu.
func (e *executor) issueForgotten() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.alarmed = false
	switch {
	case e.gathered == 0:
	case device.Now()-e.latest > int64(rushGap):
		e.device.context.UnlessExiting(e.flush)
	default:
		e.setAlarm()
	}
}
