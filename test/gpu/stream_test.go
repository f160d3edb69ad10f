package gpu

import (
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// Both kernels fold their first argument into a hash, as the stand-in's trace does.
const foldSource = `
	kernel void one(uint x, global ulong *hash) { if (get_global_id(0) == 0) *hash = *hash * 31 + x; }
	kernel void other(uint x, global ulong *hash, local ulong *old) {
		if (get_global_id(0) == get_global_size(0) - 1) { *old = *hash; *hash = *old * 31 + x; }
	}`

// folder launches those kernels, and knows what hash they must give.
type folder struct {
	*cltest.Env
	kernels [2]cltest.Handle
	buffer  cltest.Handle
	want    uint64
}

func newFolder(e *cltest.Env) *folder {
	program := e.Build(foldSource, "")
	f := &folder{Env: e, kernels: [2]cltest.Handle{e.KernelOf(program, "one"), e.KernelOf(program, "other")}, buffer: cltest.Zeros[uint64](e, 1)}
	e.SetArgs(f.kernels[0], uint32(0), f.buffer)
	e.SetArgs(f.kernels[1], uint32(0), f.buffer)
	cltest.Must(e.T, "clSetKernelArg", f.kernels[1], 2, 8, nil)
	return f
}

func (f *folder) launch(queue cltest.Handle, kernel int, x uint32, items uint64, after []cltest.Handle, event *cltest.Handle) {
	cltest.Must(f.T, "clSetKernelArg", f.kernels[kernel], 0, 4, &x)
	cltest.Must(f.T, "clEnqueueNDRangeKernel", queue, f.kernels[kernel], 1, nil, &items, nil, len(after), after, event)
	f.want = f.want*31 + uint64(x)
}

// bursts launches runs of kernels in repeating patterns, with every way of ending a run between them.
func (f *folder) bursts() {
	random := rand.New(rand.NewPCG(1, 2))
	queue, idle := f.Queue, f.NewQueue(0)
	var after []cltest.Handle
	for range 600 {
		period, withEvents := 1+random.IntN(3), random.IntN(3) == 0
		for i := range []int{2, 7, 20, 100}[random.IntN(4)] {
			var event *cltest.Handle
			if withEvents {
				event = new(cltest.Handle)
			}
			f.launch(queue, i%period%2, random.Uint32N(3), 64*(1+random.Uint64N(2)), after, event)
			if after = nil; withEvents {
				after = []cltest.Handle{f.Own("clReleaseEvent", *event)}
			}
		}
		switch random.IntN(5) {
		case 0:
			cltest.Must(f.T, "clFlush", queue)
		case 1:
			cltest.Must(f.T, "clFinish", queue)
		case 2:
			time.Sleep(time.Duration(random.IntN(1500)) * time.Microsecond)
		case 3:
			if withEvents {
				queue, idle = idle, queue
			}
		}
	}
	cltest.Must(f.T, "clFinish", queue)
}

func TestBurstsOfLaunchesKeepTheirOrderAndArguments(t *testing.T) {
	f := newFolder(onGPU(t))
	f.bursts()
	same(t, "the hash", cltest.Read[uint64](f.Env, f.buffer), []uint64{f.want})
}

func TestBurstsBecomeGraphs(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		f := newFolder(e)
		f.want = uint64(cltest.Raw("stand_in_trace"))
		f.bursts()
		if got := uint64(cltest.Raw("stand_in_trace")); got != f.want {
			e.T.Errorf("the launches hash to %#x, want %#x", got, f.want)
		}
		if cltest.Raw("stand_in_graph_launches") == 0 {
			e.T.Error("no launch went through a graph")
		}
	})
}

// takeTurns spreads a chain of launches over some queues. Each waits for the one before, by its event
// unless that is on the same queue. pick chooses the queue of each.
func (f *folder) takeTurns(queues []cltest.Handle, launches int, pick func(i int) int) {
	var last, lastQueue cltest.Handle
	for i := range launches {
		queue, after := queues[pick(i)], []cltest.Handle{last}
		if last == 0 || queue == lastQueue {
			after = nil
		}
		f.launch(queue, i%2, uint32(i), 64, after, &last)
		f.Own("clReleaseEvent", last)
		lastQueue = queue
	}
	cltest.Must(f.T, "clWaitForEvents", 1, &last)
}

// Queues that take turns swap their streams, which must not free one's next command of its last.
func (f *folder) takeRandomTurns() {
	queues, random := []cltest.Handle{f.Queue, f.NewQueue(0), f.NewQueue(0)}, rand.New(rand.NewPCG(3, 4))
	for range 100 {
		count := 2 + random.IntN(2)
		f.takeTurns(queues, 60, func(i int) int { return []int{i, i, i, random.IntN(6)}[random.IntN(4)] % count })
	}
}

func TestQueuesThatTakeTurnsKeepTheirOrder(t *testing.T) {
	f := newFolder(onGPU(t))
	f.takeRandomTurns()
	same(t, "the hash", cltest.Read[uint64](f.Env, f.buffer), []uint64{f.want})
}

func TestQueuesThatTakeTurnsShareAStream(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		f, queues := newFolder(e), []cltest.Handle{e.Queue, e.NewQueue(0)}
		f.takeTurns(queues, 20, func(i int) int { return i % 2 })
		if waits := cltest.Raw("stand_in_waits"); waits != 1 {
			e.T.Errorf("streams waited for %d events, want 1", waits)
		}

		// The second queue gives its stream away, and then goes on without the first.
		var events [3]cltest.Handle
		for i := range events {
			f.launch(queues[i%2], 0, 0, 64, events[max(i-1, 0):i], &events[i])
			e.Own("clReleaseEvent", events[i])
		}
		waits := cltest.Raw("stand_in_waits")
		f.launch(queues[1], 0, 0, 64, nil, nil)
		cltest.Must(e.T, "clFlush", queues[1])
		if cltest.Raw("stand_in_waits") != waits+1 || cltest.Raw("stand_in_overtakes") != 1 {
			e.T.Errorf("%d waits and %d overtakes: a queue must wait for its own last command, and not for the other's",
				cltest.Raw("stand_in_waits")-waits, cltest.Raw("stand_in_overtakes"))
		}

		cltest.Must(e.T, "clFinish", queues[1])
		f.takeRandomTurns()
		if overtakes := cltest.Raw("stand_in_overtakes") - 1; overtakes != 0 {
			e.T.Errorf("%d launches were not behind the one before", overtakes)
		}
	})
}

func TestDeferredLaunchesStart(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		f := newFolder(e)
		f.want = uint64(cltest.Raw("stand_in_trace"))
		started := func() bool { return uint64(cltest.Raw("stand_in_trace")) == f.want }
		var last cltest.Handle
		burst := func() {
			for x := range uint32(11) {
				f.launch(e.Queue, 0, x, 64, nil, &last)
				e.Own("clReleaseEvent", last)
			}
		}
		for range 50 {
			burst()
			for deadline := time.Now().Add(time.Minute); !started(); time.Sleep(100 * time.Microsecond) {
				if time.Now().After(deadline) {
					e.T.Fatal("launches that nobody flushed never started")
				}
			}
			burst()
			if cltest.Must(e.T, "clWaitForEvents", 1, &last); !started() {
				e.T.Fatal("an event completed before its launch started")
			}
			burst()
			for cltest.Info[cl.Code](e.T, "clGetEventInfo", last, cl.EventCommandExecutionStatus) > 0 {
				continue
			}
			if !started() {
				e.T.Fatal("an event is complete before its launch started")
			}
		}
	})
}

// A graph outlives the program whose kernels it ran, and the driver may give their handles to others.
func TestBurstsOfReleasedPrograms(t *testing.T) {
	e := onGPU(t)
	buffer := cltest.Zeros[int32](e, 1)
	const launches = 400
	var want int32
	for step := range int32(6) {
		t.Run("", func(t *testing.T) {
			brief := &cltest.Env{T: t, Device: e.Device, Context: e.Context, Queue: e.Queue}
			kernel := brief.Kernel(`kernel void k(global int *a) { *a += STEP; }`, "-DSTEP="+string('0'+step), "k")
			brief.SetArgs(kernel, buffer)
			for range launches {
				cltest.Must(t, "clEnqueueNDRangeKernel", e.Queue, kernel, 1, nil, []uint64{1}, nil, 0, nil, nil)
			}
		})
		want += launches * step
		same(t, "the sum", cltest.Read[int32](e, buffer), []int32{want})
	}
}

// A kernel of one block tells the host of its end by itself, which must not be before its results are there.
func TestResultsAreThereWhenASmallKernelHasEnded(t *testing.T) {
	e := onGPU(t)
	const items = 96
	kernel := e.Kernel(`kernel void k(global uint *out, uint x) {
		uint i = get_global_id(0), v = x;
		for (uint j = 0; j < 20 * i; j++) v = v * 3 + (v >> 30 == 7);
		if (i != 5) out[i] = x + (v == 1 && x == 0);
	}`, "", "k")
	address := cltest.MustCreate(t, "clHostMemAllocINTEL", e.Context, nil, 4*items, 0)
	defer cltest.Must(t, "clMemBlockingFreeINTEL", e.Context, address)
	cltest.Must(t, "clSetKernelArgMemPointerINTEL", kernel, 0, address)
	out := cltest.View[uint32](address, items)
	for x := range uint32(3000) {
		cltest.Must(t, "clSetKernelArg", kernel, 1, 4, &x)
		cltest.Must(t, "clEnqueueNDRangeKernel", e.Queue, kernel, 1, nil, []uint64{items}, []uint64{items}, 0, nil, nil)
		cltest.Must(t, "clFinish", e.Queue)
		if out[0] != x || out[items-1] != x {
			t.Fatalf("launch %d has ended, and left %d and %d", x, out[0], out[items-1])
		}
	}
}

// The last kernel of a burst waits for the host, which waits for the event of the one before it.
func TestAnEventDoesNotWaitForALongKernelBehindIt(t *testing.T) {
	f := newFolder(onGPU(t))
	address := cltest.MustCreate(t, "clHostMemAllocINTEL", f.Context, nil, 8, 0)
	defer cltest.Must(t, "clMemBlockingFreeINTEL", f.Context, address)
	words := cltest.View[uint32](address, 2)
	waiter := f.Kernel(`kernel void k(volatile global uint *words) {
		for (int i = 0; i < 4000000 && !words[0]; i++) {}
		words[1] = words[0];
	}`, "", "k")
	cltest.Must(t, "clSetKernelArgMemPointerINTEL", waiter, 0, address)
	for round := range 20 {
		clear(words)
		var last cltest.Handle
		for range 10 {
			f.launch(f.Queue, 0, 1, 64, nil, &last)
			f.Own("clReleaseEvent", last)
		}
		cltest.Must(t, "clEnqueueNDRangeKernel", f.Queue, waiter, 1, nil, []uint64{1}, nil, 0, nil, nil)
		cltest.Must(t, "clWaitForEvents", 1, &last)
		atomic.StoreUint32(&words[0], 1)
		cltest.Must(t, "clFinish", f.Queue)
		if words[1] != 1 {
			t.Fatalf("in round %d, the event completed only when the kernel behind it had given up", round)
		}
	}
}
