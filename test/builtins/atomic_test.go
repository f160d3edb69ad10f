package builtins

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// update is a statement on a cell p that starts as `start`, run by n work-items
// that each have v from 1 to n, and what the cell then holds.
type update struct {
	start     int
	statement string
	want      func(n int) int
}

func triangle(n int) int         { return n * (n + 1) / 2 }
func always(v int) func(int) int { return func(int) int { return v } }

func legacyUpdates(prefix string) []update {
	return []update{
		{0, prefix + "add(p, v)", triangle},
		{0, prefix + "sub(p, -v)", triangle},
		{0, prefix + "inc(p)", func(n int) int { return n }},
		{9999, prefix + "dec(p)", func(n int) int { return 9999 - n }},
		{9999, prefix + "min(p, v)", always(1)},
		{0, prefix + "max(p, v)", func(n int) int { return n }},
		{7, prefix + "and(p, v | 4)", always(4)},
		{0, prefix + "or(p, v & 5)", always(5)},
		{0, prefix + "xor(p, v)", func(n int) int { return n }}, // n is a multiple of 4
		{0, prefix + "xchg(p, (T)3)", always(3)},
		{0, "T old; do old = *p; while (" + prefix + "cmpxchg(p, old, old + v) != old)", triangle},
	}
}

func c11Updates(s scalar) []update {
	updates := []update{
		{0, "atomic_fetch_add(p, (T)1)", func(n int) int { return n }},
		{2000, "atomic_fetch_sub_explicit(p, (T)1, memory_order_relaxed)", func(n int) int { return 2000 - n }},
		{2000, "atomic_fetch_min_explicit(p, v, memory_order_acquire, memory_scope_device)", always(1)},
		{0, "atomic_fetch_max_explicit(p, v, memory_order_acq_rel, memory_scope_all_devices)", func(n int) int { return n }},
		{2000, "atomic_fetch_min_explicit(p, v, memory_order_relaxed)", always(1)},
		{0, "atomic_fetch_max_explicit(p, v, memory_order_relaxed)", func(n int) int { return n }},
		{0, "atomic_exchange_explicit(p, (T)3, memory_order_release, memory_scope_work_group)", always(3)},
		{0, "atomic_store(p, (T)5)", always(5)},
	}
	if s != half {
		updates = append(updates,
			update{0, "T old = atomic_load(p); while (!atomic_compare_exchange_weak(p, &old, old + v))", triangle},
			update{0, "T old = 0; while (!atomic_compare_exchange_strong_explicit(p, &old, old + v, memory_order_relaxed, memory_order_relaxed))", triangle})
	}
	if s.fraction == 0 {
		updates = append(updates,
			update{7, "atomic_fetch_and(p, v | 4)", always(4)},
			update{0, "atomic_fetch_or(p, v & 5)", always(5)},
			update{0, "atomic_fetch_xor(p, v)", func(n int) int { return n }})
	}
	return updates
}

// checkUpdates runs each update on a global cell from the whole range, and on a local one from each group.
func checkUpdates(e *cltest.Env, s scalar, cell string, updates []update) {
	const items, group = 1020, 60
	var starts, onGlobal, onLocal strings.Builder
	for i, u := range updates {
		fmt.Fprintf(&starts, "%d, ", u.start)
		fmt.Fprintf(&onGlobal, "{ volatile global %s *p = (global %[1]s *)cells + %d; %s; }\n", cell, i, u.statement)
		fmt.Fprintf(&onLocal, "{ volatile local %s *p = (local %[1]s *)shared + %d; %s; }\n", cell, i, u.statement)
	}
	program := e.Build(extensions+fmt.Sprintf(`
		typedef %s T;
		constant T starts[] = {%s};
		#define EACH for (int i = 0; i < %d; i++)
		kernel void start(global T *cells) { EACH cells[i] = starts[i]; }
		kernel void finish(global T *cells, global int *out) { EACH out[i] = cells[i]; }
		kernel void race(global T *cells, global int *out) {
			local T shared[%[3]d];
			if (get_local_id(0) == 0) EACH shared[i] = starts[i];
			barrier(CLK_LOCAL_MEM_FENCE);
			T v = get_global_id(0) + 1;
			%s
			v = get_local_id(0) + 1;
			%s
			barrier(CLK_LOCAL_MEM_FENCE);
			if (get_local_id(0) == 0) EACH out[(get_group_id(0) + 1) * %[3]d + i] = shared[i];
		}`, s.name, &starts, len(updates), &onGlobal, &onLocal), "-cl-std=CL3.0")
	cells, out := cltest.Zeros[uint64](e, len(updates)), cltest.Zeros[int32](e, len(updates)*(1+items/group))
	e.Run(e.KernelOf(program, "start"), []uint64{1}, nil, cells)
	e.Run(e.KernelOf(program, "race"), []uint64{items}, []uint64{group}, cells, out)
	e.Run(e.KernelOf(program, "finish"), []uint64{1}, nil, cells, out)
	for i, got := range cltest.Read[int32](e, out) {
		u, n := updates[i%len(updates)], pick(i < len(updates), items, group)
		if int(got) != u.want(n) {
			e.T.Fatalf("%s on %s from %d work-items leaves %d, want %d", u.statement, cell, n, got, u.want(n))
		}
	}
}

func TestAtomics(t *testing.T) {
	t.Parallel()
	e := cltest.New(t)
	for _, s := range []scalar{i32, u32, long, ulong, half, float, double} {
		if s.fraction == 0 {
			checkUpdates(e, s, s.name, legacyUpdates(pick(s == i32 || s == u32, "atomic_", "atom_")))
		}
		checkUpdates(e, s, "atomic_"+s.name, c11Updates(s))
	}
}

func TestAtomicsReturnDistinctTickets(t *testing.T) {
	t.Parallel()
	const items = 5000
	e := cltest.New(t)
	program := e.Build(`
		#pragma OPENCL EXTENSION cl_ext_atomic_counters_32 : enable
		kernel void counter(counter32_t next, global uint *out) { out[get_global_id(0)] = atomic_inc(next); }
		kernel void c11(global atomic_uint *next, global uint *out) { out[get_global_id(0)] = atomic_fetch_add(next, 1u); }
		kernel void flags(global uint *next, global uint *out) {
			local atomic_flag taken;
			atomic_flag_clear_explicit(&taken, memory_order_release, memory_scope_work_group);
			barrier(CLK_LOCAL_MEM_FENCE);
			// The one winner draws for its whole group.
			if (!atomic_flag_test_and_set(&taken))
				for (uint i = 0; i < get_local_size(0); i++)
					out[get_group_id(0) * get_local_size(0) + i] = atomic_inc(next);
		}`, "-cl-std=CL3.0")
	for _, name := range []string{"counter", "c11", "flags"} {
		next, out := cltest.Zeros[uint32](e, 1), cltest.Zeros[uint32](e, items)
		e.Run(e.KernelOf(program, name), []uint64{items}, nil, next, out)
		tickets := cltest.Read[uint32](e, out)
		slices.Sort(tickets)
		if len(slices.Compact(tickets)) != items || tickets[items-1] != items-1 || cltest.Read[uint32](e, next)[0] != items {
			t.Errorf("%s did not hand out each number once", name)
		}
	}
}
