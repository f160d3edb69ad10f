package gpu

import (
	"cmp"
	"errors"
	"os"
	"testing"

	"github.com/heddle-cl/heddle"
	"github.com/heddle-cl/heddle/test/cltest"
)

// The Go package holds a runtime of its own, so each test has a process in which the loader's is not started.
const inOwnProcess = "CLTEST_GO_PACKAGE"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func packageSettings() []string {
	return []string{inOwnProcess + "=1", "HEDDLE_COMPILER_DIR=" + cmp.Or(os.Getenv("HEDDLE_COMPILER_DIR"), cltest.InBuild("lib/heddle"))}
}

func packageOnStandIn(t *testing.T, body func(t *testing.T)) {
	cltest.InProcess(t, withStandIn(t, packageSettings()...), func(t *testing.T) {
		cltest.Raw("stand_in_store")
		body(t)
	})
}

func packageOnGPU(t *testing.T, body func(t *testing.T)) {
	if os.Getenv(inOwnProcess) == "" {
		onGPU(t)
	}
	cltest.InProcess(t, packageSettings(), body)
}

// openAll returns a queue on each device, the CPU first, and the same kernel for each.
func openAll(t *testing.T, source string) (queues []*heddle.Queue, kernels []*heddle.Kernel) {
	queues = must(heddle.OpenShared(heddle.Devices()...))
	for _, q := range queues {
		t.Cleanup(q.Close)
		kernels = append(kernels, must(q.Build(t.Context(), source)).Kernels()[0])
	}
	return queues, kernels
}

// The stand-in's GPUs only store x.
const storeAndCopySource = `kernel void k(uint x, global uint *to, global const uint *from) { to[0] = x; to[1] = from[0]; }`

func TestGoBuffersMoveBetweenDevices(t *testing.T) {
	packageOnStandIn(t, func(t *testing.T) {
		queues, kernels := openAll(t, storeAndCopySource)
		one := heddle.Over(1)
		a, b := must(heddle.BufferOf(queues[1], []uint32{0, 7})), must(heddle.NewBuffer[uint32](queues[2], 2))
		for x := range uint32(20) {
			succeed(t, kernels[1+x%2].Enqueue(one, x, a, nil), kernels[0].Enqueue(one, 100+x, b, a.ReadOnly()))
			same(t, "what the CPU found", must(b.Read(t.Context())), []uint32{100 + x, x})
			same(t, "what the GPU stored", must(a.Read(t.Context())), []uint32{x, 7})
		}
	})
}

func TestGoReadOnlyBuffersMoveOnce(t *testing.T) {
	packageOnStandIn(t, func(t *testing.T) {
		const words = 1 << 18
		queues, kernels := openAll(t, storeAndCopySource)
		input := must(heddle.BufferOf(queues[0], make([]uint32, words)))
		for range 5 {
			for i, q := range queues {
				succeed(t, kernels[i].Run(t.Context(), heddle.Over(1), 1, must(heddle.NewBuffer[uint32](q, 2)), input.ReadOnly()))
			}
		}
		same(t, "the copies up and down", []uintptr{cltest.Raw("stand_in_uploaded") / (4 * words), cltest.Raw("stand_in_downloaded") / (4 * words)}, []uintptr{2, 0})
	})
}

func TestGoLaunchesBecomeGraphsUnlessTimed(t *testing.T) {
	packageOnStandIn(t, func(t *testing.T) {
		queue := must(heddle.Open(heddle.GPU))
		defer queue.Close()
		store, a := must(queue.Build(t.Context(), storeSource)).Kernels()[0], must(heddle.NewBuffer[uint32](queue, 1))
		const launches = 5000
		for x := range launches {
			must(store.Launch(heddle.Over(1), x, a))
		}
		succeed(t, queue.Wait(t.Context()))
		same(t, "the timed launches in graphs", []uintptr{cltest.Raw("stand_in_graph_launches")}, []uintptr{0})
		for x := range launches {
			succeed(t, store.Enqueue(heddle.Over(1), x+1, a))
		}
		same(t, "the last store", must(a.Read(t.Context())), []uint32{launches})
		if cltest.Raw("stand_in_graph_launches") == 0 {
			t.Error("no launch went through a graph")
		}
	})
}

func isFault(err error) bool {
	_, ok := errors.AsType[*heddle.FaultError](err)
	return ok
}

func TestGoDataOnALostGPUIsAnError(t *testing.T) {
	packageOnStandIn(t, func(t *testing.T) {
		const illegalAddress = 700
		queues, kernels := openAll(t, storeAndCopySource)
		lost, b := must(heddle.NewBuffer[uint32](queues[1], 2)), must(heddle.NewBuffer[uint32](queues[0], 2))
		succeed(t, kernels[1].Run(t.Context(), heddle.Over(1), 5, lost, nil))
		cltest.Raw("stand_in_fail", illegalAddress)
		for range 3 {
			err := kernels[0].Enqueue(heddle.Over(1), 1, b, lost)
			if err == nil {
				_, err = b.Read(t.Context())
			}
			if !isFault(err) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestGoQueuesShareBuffersWithAGPU(t *testing.T) {
	packageOnGPU(t, func(t *testing.T) {
		queues, kernels := openAll(t, `kernel void mix(global int *a, global const int *b, int x) { int i = get_global_id(0); a[i] = a[i] * 3 + b[i] + x; }`)
		addends := sequence[int32](1<<18, func(i int) int { return i })
		a, b := must(heddle.NewBuffer[int32](queues[1], len(addends))), must(heddle.BufferOf(queues[0], addends))
		want := make([]int32, len(addends))
		for x := range 200 {
			succeed(t, kernels[x/(1+x%7)%len(kernels)].Enqueue(heddle.Over(a.Len()), a, b.ReadOnly(), x))
			for i := range want {
				want[i] = want[i]*3 + addends[i] + int32(x)
			}
		}
		same(t, "the sums", must(a.Read(t.Context())), want)
	})
}

func TestGoTimesAndFaultsOnAGPU(t *testing.T) {
	packageOnGPU(t, func(t *testing.T) {
		queue := must(heddle.Open(heddle.GPU))
		defer queue.Close()
		add := must(queue.Build(t.Context(), `kernel void add(global int *a) { *a += 1; }`)).Kernels()[0]
		a := must(heddle.NewBuffer[int32](queue, 1))
		for range 1000 {
			succeed(t, add.Enqueue(heddle.Over(1), a))
		}
		event := must(add.Launch(heddle.Over(1), a))
		same(t, "the count", must(a.Read(t.Context())), []int32{1001})
		if event.Duration() <= 0 {
			t.Errorf("the launch took %v", event.Duration())
		}
		succeed(t, add.Enqueue(heddle.Over(1), nil))
		if _, err := a.Read(t.Context()); !isFault(err) {
			t.Errorf("a read after a store through a null pointer: %v", err)
		}
	})
}
