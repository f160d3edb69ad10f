package cpu_test

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func outOfOrder(e *cltest.Env) *cltest.Env {
	return on(e, uint64(cl.QueueProperties), uint64(cl.QueueOutOfOrderExecModeEnable))
}

const holdSource = `
kernel void hold(volatile global uint *words) {
	atomic_inc(&words[0]);
	while (!words[1]) {}
	atomic_inc(&words[2]);
}
kernel void look(volatile global uint *words, int at) { words[at] = words[2]; }`

func TestOutOfOrderQueueRunsCommandsSideBySide(t *testing.T) {
	const threads = 3
	cltest.InProcess(t, []string{"HEDDLE_CPU_THREADS=3"}, func(t *testing.T) {
		e := outOfOrder(cltest.New(t))
		program := e.Build(holdSource, "")
		hold, look := e.KernelOf(program, "hold"), e.KernelOf(program, "look")
		buffer, words := liveWords(e, -1)
		for range threads {
			start(e, hold, 1, 1, buffer)
		}
		eventually(t, "all the kernels run at once", func() bool { return words[0].Load() == threads })
		cltest.Must(t, "clEnqueueBarrierWithWaitList", e.Queue, 0, nil, nil)
		const first, lookers = 3, 8
		for i := range lookers {
			start(e, look, 1, 1, buffer, int32(first+i))
		}
		words[1].Store(1)
		cltest.Must(t, "clFinish", e.Queue)
		for i := range lookers {
			if seen := words[first+i].Load(); seen != threads {
				t.Errorf("a kernel behind the barrier ran after %d of %d before it", seen, threads)
			}
		}
	})
}

func TestFaultSparesAKernelThatRunsBesideIt(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_CPU_THREADS=2"}, func(t *testing.T) {
		reported, reports := reporting(t)
		e := outOfOrder(reported)
		hold := e.Kernel(holdSource, "", "hold")
		buffer, words := liveWords(e, -1)
		sound, faulty := start(e, hold, 1, 1, buffer), start(e, hold, 1, 1, nil)
		cltest.Must(t, "clEnqueueMarkerWithWaitList", e.Queue, 0, nil, nil)
		words[1].Store(1)
		if code := cltest.Call("clFinish", e.Queue); code != cl.OutOfResources {
			t.Errorf("clFinish gave %v", code)
		}
		if status(t, sound) != cl.Complete || status(t, faulty) != cl.OutOfResources {
			t.Errorf("the kernels ended with %v and %v", status(t, sound), status(t, faulty))
		}
		if report := <-reports; !strings.Contains(report, "null pointer") || len(reports) > 0 {
			t.Errorf("the report is %q, with %d more", report, len(reports))
		}
	})
}

// Enqueuing slows down far ahead of the device, but a kernel may be waiting for the host.
func TestLongBacklogNeverBlocksTheHost(t *testing.T) {
	const backlog = 1<<14 + 200
	e := cltest.New(t)
	buffer, words := liveWords(e, -1)
	hold := e.Kernel(holdSource, "", "hold")
	e.SetArgs(hold, buffer)
	for range backlog {
		cltest.Must(t, "clEnqueueNDRangeKernel", e.Queue, hold, 1, nil, sizes(1), nil, 0, nil, nil)
	}
	words[1].Store(1)
	cltest.Must(t, "clFinish", e.Queue)
	if ran := words[2].Load(); ran != backlog {
		t.Errorf("%d launches ran", ran)
	}
}
