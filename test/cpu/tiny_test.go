package cpu_test

import (
	"fmt"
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

// A launch of very few work-items gets code that vectorises the kernel's own loops. It must respect
// their dependences, also through a second name for the buffer, and serve whatever launch comes next.
func TestSingleWorkItemLaunches(t *testing.T) {
	const source = `
	void accumulate(global uint *to, global const uint *from, int n) {
		size_t row = get_global_id(0) * n;
		for (int i = 1; i < n; i++) to[row + i] = from[row + i - 1] * 3 + i;
	}
	kernel void plain(global uint *to, global const uint *from, int n) { accumulate(to, from, n); }
	kernel void grouped(global uint *to, global const uint *from, int n) {
		barrier(CLK_GLOBAL_MEM_FENCE);
		accumulate(to, from, n * sub_group_broadcast(1, 0));
	}`
	const n = 100
	e := cltest.NewOn(t, cl.DeviceTypeCPU)
	program := e.Build(source, "-cl-std=CL3.0")
	for _, name := range []string{"plain", "grouped"} {
		k := e.KernelOf(program, name)
		for _, items := range []uint64{1, 2, 3, 40, 1} {
			a, b := cltest.Zeros[uint32](e, n*int(items)), cltest.Zeros[uint32](e, n*int(items))
			e.Run(k, sizes(items), nil, a, b, int32(n))
			wantEach(t, fmt.Sprint(name, " on two buffers, ", items), cltest.Read[uint32](e, a), func(i int) uint32 { return uint32(i % n) })
			e.Run(k, sizes(items), nil, b, b, int32(n))
			wantEach(t, fmt.Sprint(name, " on one buffer, ", items), cltest.Read[uint32](e, b), func(i int) (sum uint32) {
				for j := range uint32(i % n) {
					sum = sum*3 + j + 1
				}
				return sum
			})
		}
	}
}
