package heddle_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/heddle-cl/heddle"
)

// Each takes its time before it touches memory, so that a command that failed to wait would overtake it.
const slowSource = `
void dawdle(uint turns) { for (volatile uint i = 0; i < turns; i++) {} }
kernel void mix(global uint *a, uint x, uint turns) { dawdle(turns); *a = *a * 31 + x; }
kernel void copy(global uint *to, global const uint *from, uint turns) { dawdle(turns); *to = *from; }
kernel void look(global uint *to, read_only image1d_t from) { *to = read_imageui(from, 0).x; }
kernel void wild(global uint *a, global uint *none, uint turns) { dawdle(turns); *a = *none; }`

const slow = 5_000_000

type worker struct {
	*heddle.Queue
	mix, copy, look, wild *heddle.Kernel
}

func openWorkers(t *testing.T, count int) (workers []worker) {
	devices := make([]heddle.Device, count)
	for i := range devices {
		devices[i] = heddle.Devices()[0]
	}
	for _, q := range must(heddle.OpenShared(devices...)) {
		t.Cleanup(q.Close)
		p := must(q.Build(t.Context(), slowSource, "-g"))
		workers = append(workers, worker{q, must(p.Kernel("mix")), must(p.Kernel("copy")), must(p.Kernel("look")), must(p.Kernel("wild"))})
	}
	return workers
}

func enqueue(t *testing.T, k *heddle.Kernel, args ...any) {
	t.Helper()
	if err := k.Enqueue(heddle.Over(1), args...); err != nil {
		t.Error(err)
	}
}

func TestSharedBuffersKeepTheOrderOfTheCalls(t *testing.T) {
	w := openWorkers(t, 3)
	a, seen := must(heddle.NewBuffer[uint32](w[0].Queue, 1)), must(heddle.NewBuffer[uint32](w[2].Queue, 1))
	image := must(a.Image(heddle.Uint32, 1))
	want := uint32(0)
	for x := range uint32(6) {
		enqueue(t, w[1].mix, a, x, slow)
		want = want*31 + x
		enqueue(t, w[2].copy, seen, a.ReadOnly(), slow) // a read after a write
		enqueue(t, w[0].mix, a, 1, 0)                   // a write after a read
		expect(t, seen, want)

		enqueue(t, w[1].mix, a, 2, slow)
		want = (want*31+1)*31 + 2
		enqueue(t, w[2].look, seen, image)
		expect(t, a, want)
		expect(t, seen, want)

		enqueue(t, w[1].copy, seen, a.ReadOnly(), slow)
		if err := a.WriteAt(t.Context(), []uint32{x}, 0); err != nil {
			t.Fatal(err)
		}
		expect(t, seen, want)
		want = x
	}
}

func TestGoroutinesShareABuffer(t *testing.T) {
	const rounds = 300
	workers := openWorkers(t, 4)
	a := must(heddle.BufferOf(workers[0].Queue, []uint32{1}))
	var ended sync.WaitGroup
	want := uint32(1)
	for _, w := range workers {
		ended.Go(func() {
			for range rounds {
				enqueue(t, w.mix, a, 7, 1000)
			}
		})
		for range rounds {
			want = want*31 + 7
		}
	}
	ended.Wait()
	expect(t, a, want)
}

func TestSharedBuffersEndWithTheirOwnQueue(t *testing.T) {
	w := openWorkers(t, 2)
	a, b := must(heddle.BufferOf(w[0].Queue, []uint32{5})), must(heddle.NewBuffer[uint32](w[1].Queue, 1))
	if err := w[1].mix.Enqueue(heddle.Over(1), a.ReadOnly(), 0, 0); err == nil || !strings.Contains(err.Error(), "not const") {
		t.Errorf("a read-only buffer for a pointer that is written: %v", err)
	}
	enqueue(t, w[1].copy, b, a.ReadOnly(), slow)
	w[0].Close()
	expect(t, b, 5)
	if err := w[1].copy.Enqueue(heddle.Over(1), b, a, 0); !errors.Is(err, heddle.ErrClosed) {
		t.Errorf("got %v", err)
	}
	if _, err := heddle.OpenShared(); !errors.Is(err, heddle.ErrNoDevice) {
		t.Errorf("got %v", err)
	}
}

func expectFault(t *testing.T, err error) {
	t.Helper()
	fault, ok := errors.AsType[*heddle.FaultError](err)
	if !ok || fault.Kernel != "wild" || fault.Cause != "invalid memory access" || !fault.HasAddress || fault.Address != 0 ||
		!strings.HasSuffix(fault.Line, ":6") || !strings.Contains(err.Error(), "null pointer") {
		t.Errorf("got %v, with %#v", err, fault)
	}
}

func TestEveryKindOfWaitReturnsTheFault(t *testing.T) {
	w := openWorkers(t, 1)[0]
	a, one := must(heddle.NewBuffer[uint32](w.Queue, 1)), heddle.Over(1)
	for _, turns := range []int{0, slow} {
		for _, wait := range []func() error{
			func() error { return w.Wait(t.Context()) },
			func() error { return second(a.Read(t.Context())) },
			func() error { return w.mix.Run(t.Context(), one, a, 1, 0) },
			func() error { return must(w.mix.Launch(one, a, 1, 0)).Wait(t.Context()) },
		} {
			before := must(w.mix.Launch(one, a, 0, 0))
			enqueue(t, w.wild, a, nil, turns)
			if err := before.Wait(t.Context()); err != nil {
				t.Errorf("the launch before the fault: %v", err)
			}
			expectFault(t, wait())
			expect(t, a, 0)
		}
		expectFault(t, w.wild.Run(t.Context(), one, a, nil, turns))
		expect(t, a, 0)
	}
}

func TestACancelledWaitLeavesTheFault(t *testing.T) {
	w := openWorkers(t, 1)[0]
	a := must(heddle.NewBuffer[uint32](w.Queue, 1))
	release := hold(t, w.Queue)
	event := must(w.wild.Launch(heddle.Over(1), a, nil, 0))
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := event.Wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the wait ended with %v", err)
	}
	release()
	time.Sleep(300 * time.Millisecond) // Mostly, the wait that was given up ends meanwhile.
	expectFault(t, second(a.Read(t.Context())))
}

func TestAFaultReachesEachQueueOnce(t *testing.T) {
	w := openWorkers(t, 2)
	a, b := must(heddle.NewBuffer[uint32](w[0].Queue, 1)), must(heddle.NewBuffer[uint32](w[1].Queue, 1))
	for _, turns := range []int{0, slow} {
		enqueue(t, w[0].wild, a, nil, turns)
		enqueue(t, w[1].copy, b, a, 0)
		expectFault(t, second(b.Read(t.Context())))
		expectFault(t, w[0].Wait(t.Context()))
		if err := a.WriteAt(t.Context(), []uint32{2}, 0); err != nil {
			t.Fatal(err)
		}
		enqueue(t, w[0].mix, a, 1, turns)
		enqueue(t, w[1].copy, b, a, 0)
		expect(t, b, 63)
	}
}

func TestAQueueGoesOnBeforeTheOthersHaveSeenTheFault(t *testing.T) {
	w := openWorkers(t, 2)
	for _, turns := range []int{slow, 0, slow} {
		a, b := must(heddle.BufferOf(w[0].Queue, []uint32{2})), must(heddle.NewBuffer[uint32](w[1].Queue, 1))
		enqueue(t, w[0].wild, a, nil, turns)
		enqueue(t, w[1].copy, b, a, 0)
		expectFault(t, w[0].Wait(t.Context()))
		enqueue(t, w[0].mix, a, 1, 0) // It follows the copy, which may have been skipped.
		expect(t, a, 63)
		expectFault(t, w[1].Wait(t.Context()))
		enqueue(t, w[0].mix, a, 1, slow)
		enqueue(t, w[1].copy, b, a, 0)
		expect(t, b, 63*31+1)
	}
}
