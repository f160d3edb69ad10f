package cpu_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// lockstepKernels are valid kernels that are easy to get wrong when work-items share a vector.
var lockstepKernels = map[string]func(*testing.T, *cltest.Env){
	"goto machines":                       gotoMachines,
	"guarded arithmetic":                  guardedArithmetic,
	"one work-item's loads":               oneItemsLoads,
	"pointer before an array":             pointerBeforeArray,
	"pointer difference across a barrier": pointerDifferenceAcrossBarrier,
	"waiting for a later sub-group":       waitingForLaterSubGroup,
}

func TestLockstepKernels(t *testing.T) {
	for _, setting := range eachLowering {
		t.Run(setting, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_CPU_" + setting}, func(t *testing.T) {
				for name, test := range lockstepKernels {
					t.Run(name, func(t *testing.T) { test(t, cltest.New(t)) })
				}
			})
		})
	}
}

// gotoMachines runs state machines whose cycles have several entries.
func gotoMachines(t *testing.T, e *cltest.Env) {
	const machines, states, steps = 6, 6, 8
	random := rand.New(rand.NewPCG(1, 2))
	for range machines {
		var next [states][2]int
		var body strings.Builder
		for s := range next {
			next[s] = [2]int{random.IntN(states), random.IntN(states)}
			fmt.Fprintf(&body, "S%d: if (step == %d) goto end; path = path * 8 + %d; if (bits >> step++ & 1) goto S%d; goto S%d;\n",
				s, steps, s, next[s][1], next[s][0])
		}
		k := e.Kernel(`kernel void walk(global uint *out) {
			uint bits = get_global_id(0), path = 0, step = 0;
			`+body.String()+`
			end: out[get_global_id(0)] = path;
		}`, "", "walk")
		out := cltest.Zeros[uint32](e, 1<<steps)
		e.Run(k, sizes(1<<steps), nil, out)
		wantEach(t, body.String(), cltest.Read[uint32](e, out), func(bits int) (path uint32) {
			for step, state := 0, 0; step < steps; step++ {
				path, state = path*8+uint32(state), next[state][bits>>step&1]
			}
			return path
		})
	}
}

// guardedArithmetic has terms that LLVM hoists out of their guard. In the first lanes of a vector,
// which the guard leaves out, they are negative or overflow.
func guardedArithmetic(t *testing.T, e *cltest.Env) {
	const items, first, rows = 64, 3, 8
	const lowest = math.MinInt32 + first
	for _, c := range []struct {
		guard, term string
		want        func(i int64) int64
	}{
		{"i - first >= 0", "ones[r] * (i - first)", func(i int64) int64 { return i - first }},
		{"i >= first", "ones[r] * (i - 2 * first + lowest)", func(i int64) int64 { return i - 2*first + lowest }},
		{"i >= first", "ones[r] * max(i - 2 * first + lowest, -9)", func(int64) int64 { return -9 }},
		{"i >= first", "ones[r] + ones[(long)(i - 2 * first + lowest) - lowest + first]", func(int64) int64 { return 2 }},
		{"i >= first", "ones[r] * ((long)(i - 2 * first + lowest) < 0)", func(int64) int64 { return 1 }},
	} {
		k := e.Kernel(`kernel void sum(global long *out, global const long *ones, int first, int rows, int lowest) {
			int i = get_global_id(0);
			long total = 0;
			for (int r = 0; r < rows; r++)
				if (`+c.guard+`)
					total += `+c.term+`;
			out[i] = total;
		}`, "", "sum")
		out, ones := cltest.Zeros[int64](e, items), cltest.Buffer(e, generate(items, func(int) int64 { return 1 }))
		e.Run(k, sizes(items), nil, out, ones, int32(first), int32(rows), int32(lowest))
		wantEach(t, c.term, cltest.Read[int64](e, out), func(i int) int64 {
			if i < first {
				return 0
			}
			return rows * c.want(int64(i))
		})
	}
}

// oneItemsLoads has one work-item read a word, change it, and use the old value after a barrier.
func oneItemsLoads(t *testing.T, e *cltest.Env) {
	const group = 256
	for _, c := range []struct{ word, read, write string }{
		{"local int word", "word", "word = %s"},
		{"volatile local int word", "word", "word = %s"},
		{"local atomic_int word", "atomic_load_explicit(&word, memory_order_relaxed)", "atomic_store(&word, %s)"},
		{"global int *word = words + get_group_id(0)", "*word", "*word = %s"},
		{"volatile global int *word = words + get_group_id(0)", "*word", "*word = %s"},
	} {
		for _, before := range []string{"int before = me == owner ? READ : 0;", "int seen = READ;\n#define before (me == owner ? seen : 0)\n"} {
			if strings.Contains(before, "seen") && !strings.Contains(c.word, "atomic") {
				continue // It would race.
			}
			k := e.Kernel(`kernel void keep(global int *out, global int *words, int owner) {
				`+c.word+`;
				int me = get_local_id(0);
				if (me == owner) `+fmt.Sprintf(c.write, "7")+`;
				barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
				`+strings.ReplaceAll(before, "READ", c.read)+`
				if (me == owner) `+fmt.Sprintf(c.write, "before + 100")+`;
				barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
				out[get_global_id(0)] = before + (me == 1 ? `+c.read+` : 0);
			}`, "-cl-std=CL3.0", "keep")
			for _, owner := range []int{0, 100} {
				out := cltest.Zeros[int32](e, 2*group)
				e.Run(k, sizes(2*group), sizes(group), out, cltest.Zeros[int32](e, 2), int32(owner))
				wantEach(t, c.word, cltest.Read[int32](e, out), func(i int) int32 { return map[int]int32{owner: 7, 1: 107}[i%group] })
			}
		}
	}
}

// pointerBeforeArray steps in front of a private array, as real code does although C forbids it.
// The optimiser computes the difference after the barrier, when the array is gone. The other array moves
// it on the stack.
func pointerDifferenceAcrossBarrier(t *testing.T, e *cltest.Env) {
	const items = 32
	k := e.Kernel(`kernel void k(global uint *out) {
		int i = get_global_id(0);
		uint sum = 5;
		{
			ulong list[33], *q = list + i;
			while (--q >= list) {}
			sum += q - list;
		}
		barrier(CLK_GLOBAL_MEM_FENCE);
		volatile uint other[500];
		other[i] = sum;
		out[i] = other[i];
	}`, "", "k")
	out := cltest.Zeros[uint32](e, items)
	e.Run(k, sizes(items), sizes(8), out)
	wantEach(t, "sum", cltest.Read[uint32](e, out), func(int) uint32 { return 4 })
}

func pointerBeforeArray(t *testing.T, e *cltest.Env) {
	const items, n = 64, 7
	k := e.Kernel(`kernel void sort(global int *out, int n) {
		int i = get_global_id(0), a[16], total = 0;
		for (int j = 0; j < n; j++) {
			int key = (i + 5 * j) % 11, *p = a + j - 1;
			for (; p >= a && *p > key; p--) p[1] = *p;
			p[1] = key;
		}
		for (int *p = a + n - 1; p >= a; p--) total = total * 11 + *p;
		out[i] = total;
	}`, "", "sort")
	out := cltest.Zeros[int32](e, items)
	e.Run(k, sizes(items), nil, out, int32(n))
	wantEach(t, "digits", cltest.Read[int32](e, out), func(i int) (total int32) {
		keys := generate(n, func(j int) int32 { return int32((i + 5*j) % 11) })
		slices.Sort(keys)
		for _, key := range slices.Backward(keys) {
			total = total*11 + key
		}
		return total
	})
}

// waitingForLaterSubGroup has the first work-item of each group wait for the last, in many ways.
func waitingForLaterSubGroup(t *testing.T, e *cltest.Env) {
	const group, groups, words = 96, 50, 4
	for _, wait := range []string{
		"while (!atomic_load(w));",
		"for (;;) { int seen = atomic_load(w); if (seen > 0 && atomic_compare_exchange_strong(w, &seen, seen - 1)) break; }",
		"int seen; do { seen = atomic_load(w) | 1; } while (!atomic_compare_exchange_strong(w, &seen, 0));",
		"int seen = 0; while (!atomic_compare_exchange_strong(w, &seen, seen) || !seen);",
		"while (atomic_fetch_sub(w, 1) <= 0) atomic_fetch_add(w, 1);",
		"while (!atomic_fetch_add(w, zero));",
		"for (int j = 1; !atomic_load(w + j); j = (j + 1) % 4);",
		"for (int j = 0; j < 1;) if (atomic_load(w + j)) j++;",
		"int seen[4] = {0}; while (!seen[zero]) seen[zero * 3] = atomic_load(w);",
		"for (int sum = 0; !sum;) for (int j = 0; j <= zero; j++) sum += atomic_load(w + j);",
		"if (zero) goto test; again: out[i] = 0; test: if (!*(volatile global int *)w) goto again;",
	} {
		// The second form never asks about its group, and so may have its range cut differently.
		for _, me := range []string{"get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id()", "i % 96"} {
			k := e.Kernel(`kernel void wait(global int *out, global atomic_int *words, int zero) {
				int i = get_global_id(0), me = `+me+`;
				global atomic_int *w = words + i / 96 * 4;
				if (me == 0) { `+wait+` }
				if (me == 95) atomic_fetch_add(w, 1);
				out[i] = me;
			}`, "-cl-std=CL3.0", "wait")
			out := cltest.Zeros[int32](e, group*groups)
			e.Run(k, sizes(group*groups), sizes(group), out, cltest.Zeros[int32](e, words*groups), int32(0))
			wantEach(t, wait, cltest.Read[int32](e, out), func(i int) int32 { return int32(i % group) })
		}
	}
}
