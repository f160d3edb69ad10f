package api_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
	"golang.org/x/sys/unix"
)

// listen sends the status of each callback, on every status that can have one.
func listen(t *testing.T, event handle) <-chan cl.Code {
	t.Helper()
	heard := make(chan cl.Code, 16)
	for _, on := range []int{cl.Queued, cl.Submitted, cl.Running, cl.Complete} {
		cltest.Must(t, "clSetEventCallback", event, on, cltest.Callback(t, func(a [4]uintptr) { heard <- cl.Code(a[1]) }), nil)
	}
	return heard
}

func TestCallbacksOnEveryStatus(t *testing.T) {
	e := cltest.New(t)
	gate := newUserEvent(e)
	event := enqueue(e, []handle{gate}, "clEnqueueMarkerWithWaitList", e.Queue)
	heard := listen(t, event)
	same(t, "status behind the gate", statusOf(t, event), cl.Queued)
	same(t, "the callback behind the gate", <-heard, cl.Queued)
	same(t, "further callbacks", len(heard), 0)
	cltest.Must(t, "clSetUserEventStatus", gate, cl.Complete)
	want := []cl.Code{cl.Submitted, cl.Running, cl.Complete}
	sameItems(t, "statuses", []cl.Code{<-heard, <-heard, <-heard}, want)
	heard = listen(t, event)
	same(t, "the first status of an ended event", <-heard, cl.Queued)
	sameItems(t, "statuses of an ended event", []cl.Code{<-heard, <-heard, <-heard}, want)
}

func TestFailedUserEvent(t *testing.T) {
	cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		b := cltest.Zeros[byte](e, 4)
		gate := newUserEvent(e)
		first := enqueue(e, []handle{gate}, "clEnqueueFillBuffer", e.Queue, b, []byte{1}, 1, 0, 4)
		second := enqueue(e, []handle{first}, "clEnqueueMarkerWithWaitList", e.NewQueue(0))
		heard := make(chan cl.Code, 16)
		for _, event := range []handle{gate, first, second} {
			cltest.Must(t, "clSetEventCallback", event, cl.Complete, cltest.Callback(t, func(a [4]uintptr) { heard <- cl.Code(a[1]) }), nil)
		}
		cltest.Must(t, "clSetUserEventStatus", gate, -1234)
		const failed = cl.ExecStatusErrorForEventsInWaitList
		sameItems(t, "callbacks", slices.Sorted(slices.Values([]cl.Code{<-heard, <-heard, <-heard})), []cl.Code{-1234, failed, failed})
		same(t, "status", statusOf(t, gate), -1234)
		expect(t, failed, "clWaitForEvents", 1, &second)
		expect(t, failed, "clEnqueueReadBuffer", e.Queue, b, true, 0, 4, make([]byte, 4), 1, &gate, nil)
		expect(t, cl.InvalidOperation, "clSetUserEventStatus", gate, cl.Complete)
		sameItems(t, "the buffer", cltest.Read[byte](e, b), make([]byte, 4))
		same(t, "further callbacks", len(heard), 0)
	})
}

func TestOutOfOrderQueue(t *testing.T) {
	e := cltest.New(t)
	q := e.NewQueue(cl.QueueOutOfOrderExecModeEnable)
	b := cltest.Zeros[byte](e, 2)
	gate := newUserEvent(e)
	blocked := enqueue(e, []handle{gate}, "clEnqueueFillBuffer", q, b, []byte{1}, 1, 0, 2)
	free := enqueue(e, nil, "clEnqueueFillBuffer", q, b, []byte{2}, 1, 0, 2)
	cltest.Must(t, "clWaitForEvents", 1, &free)
	cltest.Must(t, "clEnqueueBarrier", q)
	last := enqueue(e, nil, "clEnqueueFillBuffer", q, b, []byte{3}, 1, 1, 1)
	same(t, "behind the gate", statusOf(t, blocked), cl.Queued)
	same(t, "behind the barrier", statusOf(t, last), cl.Queued)
	cltest.Must(t, "clSetUserEventStatus", gate, cl.Complete)
	cltest.Must(t, "clFinish", q)
	sameItems(t, "content", cltest.Read[byte](e, b), []byte{1, 3})
	same(t, "type", cltest.Info[cl.Enum](t, "clGetEventInfo", last, cl.EventCommandType), cl.CommandFillBuffer)
	same(t, "queue", cltest.Info[handle](t, "clGetEventInfo", last, cl.EventCommandQueue), q)
}

func TestWaitListChecks(t *testing.T) {
	e := cltest.New(t)
	mine, foreign := newUserEvent(e), newUserEvent(cltest.New(t))
	const marker = "clEnqueueMarkerWithWaitList"
	expect(t, cl.InvalidEventWaitList, marker, e.Queue, 1, nil, nil)
	expect(t, cl.InvalidEventWaitList, marker, e.Queue, 0, &mine, nil)
	expect(t, cl.InvalidEventWaitList, marker, e.Queue, 2, []handle{mine, e.Queue}, nil)
	expect(t, cl.InvalidContext, marker, e.Queue, 1, &foreign, nil)
	expect(t, cl.InvalidContext, "clWaitForEvents", 2, []handle{mine, foreign})
	expect(t, cl.InvalidEvent, "clEnqueueWaitForEvents", e.Queue, 1, &e.Queue)
	expect(t, cl.InvalidValue, "clEnqueueMarker", e.Queue, nil)
	expect(t, cl.InvalidValue, "clSetUserEventStatus", mine, cl.Running)
	expect(t, cl.InvalidEvent, "clSetUserEventStatus", enqueue(e, nil, marker, e.Queue), cl.Complete)
	expect(t, cl.InvalidValue, "clSetEventCallback", mine, cl.Queued+1, cltest.Callback(t, func([4]uintptr) {}), nil)
}

func TestFaultReachesTheContextCallback(t *testing.T) {
	cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		told := make(chan string, 1)
		notify := cltest.Callback(t, func(a [4]uintptr) { told <- unix.BytePtrToString(&cltest.View[byte](handle(a[0]), 1)[0]) })
		e.Context = e.Own("clReleaseContext", cltest.MustCreate(t, "clCreateContext", nil, 1, &e.Device, notify, nil))
		e.Queue = e.NewQueue(0)
		k := e.Kernel(addSource, "", "add")
		e.SetArgs(k, nil, int32(1))
		same(t, "status", e.Launch(k, nil, sizes{64}, nil), cl.OutOfResources)
		if message := <-told; !strings.Contains(message, "kernel add") {
			t.Errorf("the callback heard %q", message)
		}
	})
}
