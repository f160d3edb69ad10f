package core_test

import (
	"bytes"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

var (
	blocking  = core.Submission{Blocking: true}
	withEvent = core.Submission{Event: true}
)

func newContext(t testing.TB, devices ...device.Device) *core.Context {
	c := must(core.NewContext(devices, nil))
	t.Cleanup(c.Release)
	return c
}

func newQueue(t testing.TB, c *core.Context, d device.Device, options core.QueueOptions) *core.Queue {
	q := must(c.NewQueue(d, options))
	t.Cleanup(q.Release)
	return q
}

func newBuffer(t testing.TB, c *core.Context, size uint64) *core.Mem {
	m := must(c.NewBuffer(core.BufferOptions{Size: size}))
	t.Cleanup(m.Release)
	return m
}

func fill(q *core.Queue, m *core.Mem, value byte) *core.Command {
	return must(q.Fill(core.Place{Mem: m}, core.Linear(m.Size()), []byte{value}))
}

func content(t *testing.T, q *core.Queue, m *core.Mem) []byte {
	got := hostBytes(t, m.Size())
	must(must(q.Copy(inHost(got), core.Place{Mem: m}, core.Linear(m.Size()))).Enqueue(blocking))
	return got
}

func wantPending(t *testing.T, e *core.Event) {
	t.Helper()
	if status, err := e.Status(); status <= core.Complete {
		t.Errorf("the command has ended early, with %v", err)
	}
}

func TestOnlyStaleRangesMove(t *testing.T) {
	far := newRemote(t)
	c := newContext(t, cpuDevice(), far)
	near, away := newQueue(t, c, cpuDevice(), core.QueueOptions{}), newQueue(t, c, far, core.QueueOptions{})
	whole := newBuffer(t, c, 4096)
	part := must(whole.NewSubBuffer(1024, 128, false))
	defer part.Release()
	for _, step := range []struct {
		name    string
		command *core.Command
		moved   uint64
	}{
		{"first write", fill(near, whole, 1), 0},
		{"overwriting a part elsewhere", fill(away, part, 2), 0},
		{"fetching the rest", must(away.Migrate([]*core.Mem{whole}, false, false)), 4096 - 128},
		{"fetching again", must(away.Migrate([]*core.Mem{whole}, false, false)), 0},
		{"bringing the part home", must(near.Migrate([]*core.Mem{whole}, false, false)), 128},
	} {
		must(step.command.Enqueue(blocking))
		if moved := far.movedBytes.Swap(0); moved != step.moved {
			t.Errorf("%s moved %d bytes, want %d", step.name, moved, step.moved)
		}
	}
	if got := content(t, near, whole); bytes.Count(got, []byte{1}) != 4096-128 || got[1024] != 2 {
		t.Errorf("got %x", got)
	}
}

func TestFullDeviceRefusesTheCommandAndLosesNothing(t *testing.T) {
	far := newRemote(t)
	c := newContext(t, cpuDevice(), far)
	near, away := newQueue(t, c, cpuDevice(), core.QueueOptions{}), newQueue(t, c, far, core.QueueOptions{})
	m := newBuffer(t, c, 64)
	must(fill(near, m, 7).Enqueue(blocking))
	far.full.Store(true)
	if _, err := away.Migrate([]*core.Mem{m}, false, false); !errors.Is(err, core.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
	far.full.Store(false)
	if got := content(t, away, m); !bytes.Equal(got, bytes.Repeat([]byte{7}, 64)) {
		t.Errorf("got %x", got)
	}
}

func TestFaultFailsTheQueueUntilItIsSeen(t *testing.T) {
	var message atomic.Value
	c := must(core.NewContext([]device.Device{cpuDevice()}, func(text string) { message.Store(text) }))
	defer c.Release()
	q, m := newQueue(t, c, cpuDevice(), core.QueueOptions{}), newBuffer(t, c, 64)
	must(fill(q, m, 1).Enqueue(blocking))
	must(must(q.Copy(core.Place{Host: pointerTo(0x1000)}, core.Place{Mem: m}, core.Linear(64))).Enqueue(withEvent))
	later := must(fill(q, m, 2).Enqueue(withEvent))
	var fault *device.FaultError
	if err := q.Finish(); !errors.As(err, &fault) {
		t.Errorf("Finish returned %v", err)
	}
	if err := later.Wait(); !errors.Is(err, core.ErrDependency) {
		t.Errorf("the next command ended with %v", err)
	}
	if got := content(t, q, m); got[0] != 1 {
		t.Errorf("the buffer holds %d", got[0])
	}
	eventually(t, "the context hears of it", func() bool { return message.Load() != nil })
	if text := message.Load().(string); !strings.Contains(text, "invalid memory access at address 0x10") {
		t.Errorf("the message is %q", text)
	}
}

// faultingCopy is too large to run within its enqueue call, so its fault is not known at once.
func faultingCopy(t *testing.T, q *core.Queue) *core.Command {
	m := newBuffer(t, q.Context(), 1<<20)
	return must(q.Copy(core.Place{Host: pointerTo(0x1000)}, core.Place{Mem: m}, core.Linear(m.Size())))
}

func TestSkippedWriteLosesNoContent(t *testing.T) {
	far := newRemote(t)
	c := newContext(t, cpuDevice(), far)
	near, away := newQueue(t, c, cpuDevice(), core.QueueOptions{}), newQueue(t, c, far, core.QueueOptions{})
	m := newBuffer(t, c, 64)
	must(fill(near, m, 1).Enqueue(blocking))
	must(fill(away, m, 7).Enqueue(blocking))
	must(faultingCopy(t, near).Enqueue(core.Submission{}))
	must(fill(near, m, 2).Enqueue(core.Submission{}))
	if near.Finish() == nil {
		t.Error("the fault was not reported")
	}
	if got := content(t, near, m); !bytes.Equal(got, bytes.Repeat([]byte{7}, 64)) {
		t.Errorf("got %x", got)
	}
}

func TestQueueReportsCommandsLostToAnotherQueuesFault(t *testing.T) {
	c := newContext(t, cpuDevice())
	faulty, other := newQueue(t, c, cpuDevice(), core.QueueOptions{}), newQueue(t, c, cpuDevice(), core.QueueOptions{})
	m, gate := newBuffer(t, c, 8), c.NewUserEvent()
	must(fill(other, m, 1).Enqueue(blocking))
	fault := must(faultingCopy(t, faulty).Enqueue(core.Submission{Event: true, After: []*core.Event{gate}}))
	must(other.Marker().Enqueue(core.Submission{After: []*core.Event{fault}}))
	must(fill(other, m, 2).Enqueue(core.Submission{}))
	_ = gate.Resolve(nil)
	if err := other.Finish(); (err == nil) != (content(t, other, m)[0] == 2) {
		t.Errorf("Finish returned %v, and the buffer holds %d", err, content(t, other, m)[0])
	}
}

func TestOutOfOrderQueuePassesABlockedCommandButNotABarrier(t *testing.T) {
	c := newContext(t, cpuDevice())
	q, m := newQueue(t, c, cpuDevice(), core.QueueOptions{OutOfOrder: true}), newBuffer(t, c, 8)
	gate := c.NewUserEvent()
	blocked := must(fill(q, m, 1).Enqueue(core.Submission{Event: true, After: []*core.Event{gate}}))
	must(fill(q, m, 2).Enqueue(blocking))
	must(q.Barrier().Enqueue(core.Submission{}))
	last := must(fill(q, m, 3).Enqueue(withEvent))
	wantPending(t, blocked)
	wantPending(t, last)
	if err := errors.Join(gate.Resolve(nil), last.Wait()); err != nil || content(t, q, m)[0] != 3 {
		t.Errorf("the last fill did not come last; error %v", err)
	}
}

func TestDestructorWaitsForCommandsButNotForAQuery(t *testing.T) {
	c := newContext(t, cpuDevice())
	q, m := newQueue(t, c, cpuDevice(), core.QueueOptions{}), must(c.NewBuffer(core.BufferOptions{Size: 1 << 20}))
	var ended atomic.Bool
	m.OnDestroy(func() { ended.Store(true) })
	gate := c.NewUserEvent()
	must(fill(q, m, 1).Enqueue(core.Submission{After: []*core.Event{gate}}))
	m.Release()
	if ended.Load() {
		t.Error("the buffer ended before its command")
	}
	_ = gate.Resolve(nil)
	eventually(t, "the buffer ends", ended.Load)
}

func TestSharedMemoryIsFoundByAnyAddressWithin(t *testing.T) {
	c := newContext(t, newRemote(t))
	var all []*core.Mem
	for i := range uint64(200) {
		all = append(all, must(c.NewShared(core.SharedOptions{Size: 1 + 37*i, Alignment: 1 << (i % 14), Owner: i})))
	}
	for i, m := range all {
		if uintptr(m.Pointer())%(1<<(i%14)) != 0 {
			t.Errorf("allocation %d is at %p", i, m.Pointer())
		}
		last := unsafe.Add(m.Pointer(), m.Size()-1)
		if found, offset := c.FindShared(last); found != m || offset != m.Size()-1 || found.Owner != uint64(i) {
			t.Errorf("the last byte of allocation %d is not found", i)
		}
		if found, _ := c.FindShared(unsafe.Add(last, 1)); found != nil {
			t.Errorf("the byte after allocation %d is found", i)
		}
	}
	m := all[9]
	if err := c.FreeShared(unsafe.Add(m.Pointer(), 1)); !errors.Is(err, core.ErrValue) {
		t.Errorf("freeing an inner address: %v", err)
	}
	if first, second := c.FreeShared(m.Pointer()), c.FreeShared(m.Pointer()); first != nil || !errors.Is(second, core.ErrValue) {
		t.Errorf("freeing twice: %v, then %v", first, second)
	}
}

func TestBufferOverSharedMemoryOutlivesIt(t *testing.T) {
	c := newContext(t, cpuDevice(), newRemote(t))
	q, shared := newQueue(t, c, c.Devices()[1], core.QueueOptions{}), must(c.NewShared(core.SharedOptions{Size: 512}))
	m := must(c.NewBuffer(core.BufferOptions{Size: 128, Use: unsafe.Add(shared.Pointer(), 256)}))
	defer m.Release()
	must(fill(q, shared, 5).Enqueue(blocking))
	if err := c.FreeShared(shared.Pointer()); err != nil || m.Parent() != nil || m.Offset() != 0 || content(t, q, m)[127] != 5 {
		t.Errorf("parent %v, offset %d, error %v", m.Parent(), m.Offset(), err)
	}
}

func TestSemaphorePairsSignalsAndWaitsInOrder(t *testing.T) {
	c := newContext(t, cpuDevice())
	a, b := newQueue(t, c, cpuDevice(), core.QueueOptions{}), newQueue(t, c, cpuDevice(), core.QueueOptions{})
	s := []*core.Semaphore{c.NewSemaphore()}
	early := must(a.Await(s, withEvent))
	wantPending(t, early)
	must(b.Signal(s, core.Submission{}))
	if err := early.Wait(); err != nil || s[0].Signalled() {
		t.Errorf("the wait left it signalled; error %v", err)
	}
	if err := must(b.Signal(s, withEvent)).Wait(); err != nil || !s[0].Signalled() {
		t.Errorf("it is not signalled; error %v", err)
	}
	must(a.Await(s, blocking))
	unmatched := must(a.Await(s, withEvent))
	s[0].Release()
	if err := unmatched.Wait(); !errors.Is(err, core.ErrDependency) {
		t.Errorf("a wait without a signal ended with %v", err)
	}
}

func TestReplayKeepsTheCommandBufferAsItWas(t *testing.T) {
	c := newContext(t, cpuDevice())
	q, a, b := newQueue(t, c, cpuDevice(), core.QueueOptions{}), newBuffer(t, c, 8), newBuffer(t, c, 8)
	r, gate := q.NewCommandBuffer(), c.NewUserEvent()
	index := must(r.Add(fill(q, a, 1)))
	must(must(q.Replay(r)).Enqueue(core.Submission{After: []*core.Event{gate}}))
	err := r.Replace(index, fill(q, b, 2))
	must(must(q.Replay(r)).Enqueue(core.Submission{}))
	r.Release()
	if err := errors.Join(err, gate.Resolve(nil)); err != nil || content(t, q, a)[0] != 1 || content(t, q, b)[0] != 2 {
		t.Errorf("a replay did not run its own commands; error %v", err)
	}
}

func TestSignalHoldsAQueueUntilItsValueComes(t *testing.T) {
	c := newContext(t, cpuDevice())
	a, b, m := newQueue(t, c, cpuDevice(), core.QueueOptions{}), newQueue(t, c, cpuDevice(), core.QueueOptions{}), newBuffer(t, c, 8)
	must(fill(a, m, 0).Enqueue(blocking))
	wait := must(must(a.AwaitSignal(m, 4, 7)).Enqueue(withEvent))
	must(must(b.WriteSignal(m, 4, 6)).Enqueue(blocking))
	wantPending(t, wait)
	must(must(b.WriteSignal(m, 4, 9)).Enqueue(blocking))
	if err := wait.Wait(); err != nil || content(t, a, m)[4] != 9 {
		t.Errorf("error %v", err)
	}
	if _, err := a.WriteSignal(m, 2, 1); !errors.Is(err, core.ErrValue) {
		t.Errorf("a misaligned marker: %v", err)
	}
}

func TestReservedUnitsRunOutAndComeBack(t *testing.T) {
	d := cpuDevice()
	if d.Info().ReservableUnits == 0 {
		t.Skip("the device has one compute unit")
	}
	c := newContext(t, d)
	all := core.QueueOptions{ExecutorOptions: device.ExecutorOptions{ReservedUnits: d.Info().ReservableUnits}}
	plain, m := newQueue(t, c, d, core.QueueOptions{}), newBuffer(t, c, 1<<20)
	for round := range byte(3) {
		own := must(c.NewQueue(d, all))
		if _, err := c.NewQueue(d, all); !errors.Is(err, core.ErrResources) {
			t.Fatalf("reserving twice: %v", err)
		}
		last := must(plain.Marker().Enqueue(withEvent))
		for i := range byte(20) {
			last = must(fill([]*core.Queue{plain, own}[i%2], m, round+i).Enqueue(core.Submission{Event: true, After: []*core.Event{last}}))
		}
		eventually(t, "both queues end with nobody waiting", func() bool { return must(last.Status()) == core.Complete })
		if got := content(t, own, m); bytes.Count(got, []byte{round + 19}) != len(got) {
			t.Error("the fills ran out of order")
		}
		own.Release()
	}
}
