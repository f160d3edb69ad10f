package api_test

import (
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

var binarySemaphore = list(cl.SemaphoreTypeKHR, uint64(cl.SemaphoreTypeBinary))

func newSemaphore(e *cltest.Env, properties []uint64) handle {
	e.T.Helper()
	return e.Own("clReleaseSemaphoreKHR", cltest.MustCreate(e.T, "clCreateSemaphoreWithPropertiesKHR", e.Context, properties))
}

func TestSemaphoreOrdersTwoQueues(t *testing.T) {
	e := cltest.New(t)
	s, producer, a := newSemaphore(e, binarySemaphore), e.NewQueue(0), cltest.Zeros[int32](e, 1)
	payload := func() uint64 { return cltest.Info[uint64](t, "clGetSemaphoreInfoKHR", s, cl.SemaphorePayloadKHR) }
	for round := range int32(3) {
		waited := enqueue(e, nil, "clEnqueueWaitSemaphoresKHR", e.Queue, 1, &s, nil)
		if statusOf(t, waited) == cl.Complete {
			t.Fatal("the wait ended before the signal")
		}
		enqueue(e, nil, "clEnqueueFillBuffer", producer, a, []int32{round + 1}, 4, 0, 4)
		enqueue(e, nil, "clEnqueueSignalSemaphoresKHR", producer, 1, &s, nil)
		sameItems(t, "what the consumer reads", cltest.Read[int32](e, a), []int32{round + 1})
		same(t, "the payload after a wait", payload(), 0)
	}
	enqueue(e, nil, "clEnqueueSignalSemaphoresKHR", producer, 1, &s, nil)
	cltest.Must(t, "clFinish", producer)
	same(t, "the payload after a signal", payload(), 1)
	refuse(t, cl.InvalidValue, "clCreateSemaphoreWithPropertiesKHR", e.Context, nil)
	expect(t, cl.InvalidSemaphoreKHR, "clEnqueueWaitSemaphoresKHR", e.Queue, 1, &a, nil, 0, nil, nil)
}

func TestSemaphoreBetweenProcesses(t *testing.T) { runHost(t, "semaphores", nil, 0) }

func TestOnlyExportedSemaphoresAreImported(t *testing.T) {
	e := cltest.New(t)
	var fd int32
	expect(t, cl.InvalidValue, "clGetSemaphoreHandleForTypeKHR", newSemaphore(e, binarySemaphore), e.Device, cl.SemaphoreHandleOpaqueFDKHR, 4, &fd, nil)
	standardInput := slices.Concat(binarySemaphore[:2], list(cl.SemaphoreHandleOpaqueFDKHR, uint64(0)))
	refuse(t, cl.InvalidProperty, "clCreateSemaphoreWithPropertiesKHR", e.Context, standardInput)
}
