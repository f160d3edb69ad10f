package cpu_test

import (
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// A tiny kernel may run within its enqueue call, but never one that can wait for the caller.
func TestEnqueueNeverRunsAKernelThatCanWait(t *testing.T) {
	const source = `
	void await(volatile global uint *w) { while (!w[1]) {} }
	kernel void loop(volatile global uint *w) { while (!w[1]) {} w[0]++; }
	kernel void call(volatile global uint *w) { await(w); w[0]++; }
	kernel void irreducible(volatile global uint *w) {
		if (w[2]) goto second;
		first: if (w[1]) goto end;
		second: if (!w[1]) goto first;
		end: w[0]++;
	}`
	const warmUps = 50
	e := cltest.NewOn(t, cl.DeviceTypeCPU)
	program := e.Build(source, "")
	for _, name := range []string{"loop", "call", "irreducible"} {
		k := e.KernelOf(program, name)
		buffer, words := liveWords(e, -1)
		words[1].Store(1)
		for range warmUps {
			e.Run(k, sizes(1), nil, buffer)
		}
		words[1].Store(0)
		rescue := time.AfterFunc(20*time.Second, func() { words[1].Store(1) })
		start(e, k, 1, 1, buffer)
		if !rescue.Stop() {
			t.Errorf("enqueuing %s waited for the kernel", name)
		}
		words[1].Store(1)
		cltest.Must(t, "clFinish", e.Queue)
		if ran := words[0].Load(); ran != warmUps+1 {
			t.Errorf("%s ran %d times", name, ran)
		}
	}
}
