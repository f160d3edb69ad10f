package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

type eventID uintptr

type event struct {
	object
	core    *core.Event
	context *context // held if queue is nil
	queue   *queue   // held; nil for a user event and for OpenGL's fences
	kind    cl.Enum
}

func (*event) noun() string { return "event" }

func (e *event) dispose() {
	if q := e.queue; q != nil {
		e.core = q.core.Completed() // lets go of the command's profile
		q.spareEvents[slotOf(e.handle)%spareEvents].Store(e)
		q.releaseInternal()
	} else {
		e.context.releaseInternal()
	}
}

// spareEvents is how many released events a queue keeps, so that a chain of commands leaves the
// collector no work. A spare gets a new handle, so the old one stays invalid.
const spareEvents = 64

// newEvent takes the spare that has most likely rested longest.
func (q *queue) newEvent() *event {
	if e := q.spareEvents[(handles.cursor.Load()+1)%spareEvents].Swap(nil); e != nil {
		return e
	}
	return &event{context: q.context, queue: q}
}

func (id eventID) get() (*event, error) { return lookup[*event](uintptr(id), cl.InvalidEvent) }

// status is negative for a failed event. The core numbers the others as the API does.
func (e *event) status() cl.Code {
	status, cause := e.core.Status()
	if cause != nil {
		return codeOf(cause)
	}
	return cl.Code(status)
}

func clCreateUserEvent(context contextID) (eventID, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	c.retainInternal()
	return published[eventID](&event{core: c.core.NewUserEvent(), context: c, kind: cl.CommandUser})
}

func clSetUserEventStatus(event eventID, executionStatus cl.Code) error {
	e, err := event.get()
	switch {
	case err != nil:
		return err
	case e.kind != cl.CommandUser:
		return fail(cl.InvalidEvent, "the event is that of a command, not a user event")
	case executionStatus > cl.Complete:
		return fail(cl.InvalidValue, "execution_status must be CL_COMPLETE or negative")
	case executionStatus == cl.Complete:
		return e.core.Resolve(nil)
	}
	return e.core.Resolve(fail(executionStatus, "the application set the user event to %v", executionStatus))
}

func clWaitForEvents(eventList list[eventID]) error {
	if eventList.empty() {
		return emptyList("event_list")
	}
	first, err := eventList.items()[0].get()
	if err != nil {
		return err
	}
	var few [8]*core.Event
	events, err := first.context.events(few[:0], eventList, cl.InvalidEvent)
	for i, e := range events {
		if cause := e.Wait(); cause != nil && err == nil {
			err = fail(cl.ExecStatusErrorForEventsInWaitList, "event %d failed: %v", i, cause)
		}
	}
	return err
}

func clRetainEvent(event eventID) error { return retained(event.get()) }

// It follows most launches, so it does without the indirect calls of released.
func clReleaseEvent(event eventID) error {
	e, err := event.get()
	if err != nil {
		return err
	}
	return e.release(cl.InvalidEvent)
}

var eventInfo = infoTable[*event]{
	{cl.EventCommandExecutionStatus, func(e *event) value { return uint32Of(e.status()) }},
	{cl.EventCommandType, func(e *event) value { return uint32Of(e.kind) }},
	{cl.EventContext, func(e *event) value { return uint64Of(e.context.handle) }},
	{cl.EventReferenceCount, func(e *event) value { return uint32Of(e.references()) }},
	{cl.EventCommandQueue, func(e *event) value {
		if e.queue == nil {
			return uint64Of(0)
		}
		return uint64Of(e.queue.handle)
	}},
}

func clGetEventInfo(event eventID, paramName cl.Enum, paramValue reply) error {
	e, err := event.get()
	if err != nil {
		return err
	}
	return eventInfo.query(e, paramName, paramValue)
}

var profilingInfo = infoTable[core.Times]{
	{cl.ProfilingCommandQueued, func(t core.Times) value { return uint64Of(t.Queued) }},
	{cl.ProfilingCommandSubmit, func(t core.Times) value { return uint64Of(t.Submitted) }},
	{cl.ProfilingCommandStart, func(t core.Times) value { return uint64Of(t.Started) }},
	{cl.ProfilingCommandEnd, func(t core.Times) value { return uint64Of(t.Ended) }},
	{cl.ProfilingCommandComplete, func(t core.Times) value { return uint64Of(t.Ended) }},
}

func clGetEventProfilingInfo(event eventID, paramName cl.Enum, paramValue reply) error {
	e, err := event.get()
	if err != nil {
		return err
	}
	if isCounterQuery(paramName) {
		return e.queryCounter(paramName, paramValue)
	}
	times, ok := e.core.Times()
	if !ok {
		return fail(cl.ProfilingInfoNotAvailable, "only a complete command of a queue with CL_QUEUE_PROFILING_ENABLE has times")
	}
	return profilingInfo.query(times, paramName, paramValue)
}

func clSetEventCallback(event eventID, commandExecCallbackType int32, pfnNotify callback) error {
	e, err := event.get()
	if err != nil {
		return err
	}
	if err := pfnNotify.checkRequired(); err != nil {
		return err
	}
	if commandExecCallbackType < cl.Complete || commandExecCallbackType > cl.Queued { // cl_amd_event_callback adds CL_QUEUED
		return fail(cl.InvalidValue, "the status must be CL_QUEUED, CL_SUBMITTED, CL_RUNNING or CL_COMPLETE")
	}
	e.retainInternal()
	e.core.OnStatus(core.Status(commandExecCallbackType), func(cause error) {
		defer e.releaseInternal()
		status := cl.Code(commandExecCallbackType)
		if cause != nil {
			status = codeOf(cause)
		}
		pfnNotify.call(uintptr(event), uintptr(status))
	})
	return nil
}
