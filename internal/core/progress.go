package core

import (
	"cmp"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/device"
)

// How far in-order queues have come, found without a marker. All of this is safe on a queue that has been released.

// Last returns the event of the in-order queue's latest command, or nil if all have ended.
func (q *Queue) Last() *Event {
	q.scheduler.lock()
	defer q.scheduler.unlock()
	q.dropPassedGate()
	if q.gate != nil || q.first.head == nil {
		return q.gate
	}
	return q.first.tail.ensureEvent()
}

// Blocked reports whether a command runs on the host, or waits for something other than the device.
func (q *Queue) Blocked() bool {
	q.scheduler.lock()
	defer q.scheduler.unlock()
	return q.isBlocked()
}

// Idle reports whether all commands have ended. If so it returns the fault that Finish would.
func (q *Queue) Idle() (idle bool, fault error) {
	q.Flush()
	q.scheduler.lock()
	defer q.scheduler.unlock()
	q.scheduler.poll(q)
	q.scheduler.submitReady()
	if q.pending > 0 {
		return false, nil
	}
	fault, q.fault = q.fault, nil
	return true, fault
}

// FinishDevice is Finish for all in-order queues of a device, the released ones too.
func (c *Context) FinishDevice(d device.Device) (fault error) {
	var few [8]*Queue
	busy := c.busyQueues(d, few[:0])
	for _, q := range busy[min(1, len(busy)):] {
		q.Flush()
	}
	for _, q := range busy {
		fault = cmp.Or(fault, q.Finish())
	}
	return fault
}

// Ended reports whether the event has ended. Unlike Status, it leaves a failure for others to see.
func (e *Event) Ended() bool {
	if !e.ended() && e.queue != nil {
		e.context.scheduler.lock()
		e.context.scheduler.poll(e.queue)
		e.context.scheduler.submitReady()
		e.context.scheduler.unlock()
	}
	return e.ended()
}

// WhenIdle calls f once the commands that a device's in-order queues have now have ended.
func (c *Context) WhenIdle(d device.Device, f func()) {
	var waiting atomic.Int64
	done := func(error) {
		if waiting.Add(-1) == 0 {
			f()
		}
	}
	waiting.Store(1)
	for _, q := range c.busyQueues(d, nil) {
		if e := q.Last(); e != nil {
			waiting.Add(1)
			e.OnStatus(Complete, done)
		}
	}
	done(nil)
}

func (c *Context) busyQueues(d device.Device, busy []*Queue) []*Queue {
	c.scheduler.lock()
	defer c.scheduler.unlock()
	for q := range c.scheduler.queues {
		if q.device == d && !q.options.OutOfOrder && (q.pending > 0 || q.fault != nil) {
			busy = append(busy, q)
		}
	}
	return busy
}
