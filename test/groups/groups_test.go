// These tests compare the sub-group and work-group functions with a sequential model.
package groups_test

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// A check is an expression of x, m and lane, with its right value. A divergent
// one is evaluated only by the active work-items.
type check struct {
	expression string
	divergent  bool
	want       func(item) int64
}

var (
	intType = number{"int", 32, true, false}
	numbers = []number{
		{"char", 8, true, false}, {"uchar", 8, false, false}, {"short", 16, true, false}, {"ushort", 16, false, false},
		intType, {"uint", 32, false, false}, {"long", 64, true, false}, {"ulong", 64, false, false},
		{"half", 16, true, true}, {"float", 32, true, true}, {"double", 64, true, true},
	}
)

// folds returns a reduction and both scans.
func folds(n number, prefix, operation string) []check {
	divergent := strings.Contains(prefix, "non_uniform")
	var checks []check
	for form, end := range []func(item) int{
		func(item) int { return 1 << 30 }, func(it item) int { return it.id + 1 }, func(it item) int { return it.id },
	} {
		name := prefix + []string{"reduce_", "scan_inclusive_", "scan_exclusive_"}[form]
		checks = append(checks, check{call(name, operation, ""), divergent, func(it item) int64 {
			if prefix == "work_group_" {
				return n.fold(operation, it.span(operation, 0, end(it), false))
			}
			return n.fold(operation, it.span(operation, it.first(), min(end(it), it.first()+it.lanes), divergent))
		}})
	}
	return checks
}

func call(name, operation, rest string) string {
	switch {
	case operation == "mul":
		return name + operation + "(m" + rest + ")"
	case strings.HasPrefix(operation, "logical"):
		return "!!" + name + operation + "(x" + rest + ")"
	}
	return name + operation + "(x" + rest + ")"
}

func clustered(n number, operation string, size int) check {
	return check{call("sub_group_clustered_reduce_", operation, fmt.Sprint(", ", size)), true, func(it item) int64 {
		return n.fold(operation, it.span(operation, it.id&-size, it.id&-size+size, true))
	}}
}

func (n number) operations() []string {
	operations := []string{"add", "mul", "min", "max"}
	if !n.floats {
		operations = append(operations, "and", "or", "xor")
	}
	if n == intType {
		operations = append(operations, "logical_and", "logical_or", "logical_xor")
	}
	return operations
}

// exchangeChecks move values between work-items.
var exchangeChecks = []check{
	{"sub_group_broadcast(x, 0)", false, func(it item) int64 { return it.from(0) }},
	{"sub_group_broadcast((T3)(m, m, x), 0).z", false, func(it item) int64 { return it.from(0) }},
	{"sub_group_non_uniform_broadcast(x, 2)", false, func(it item) int64 { return it.from(2) }},
	{"sub_group_shuffle(x, lane * 3 % 4)", false, func(it item) int64 { return it.from(it.lane() * 3 % 4) }},
	{"sub_group_shuffle_xor(x, 3)", false, func(it item) int64 { return it.from(it.lane() ^ 3) }},
	{"sub_group_shuffle_up(x, 2)", false, func(it item) int64 { return it.from(it.lane() - 2) }},
	{"sub_group_shuffle_down(x, 1)", false, func(it item) int64 { return it.from(it.lane() + 1) }},
	// These cross the vectors of a sub-group that takes several.
	{"sub_group_broadcast(x, get_sub_group_size() - 1)", false, func(it item) int64 { return it.from(it.size() - 1) }},
	{"sub_group_shuffle(x, (lane * 13 + 5) % get_sub_group_size())", false, func(it item) int64 { return it.from((it.lane()*13 + 5) % it.size()) }},
	{"sub_group_shuffle_xor(x, get_max_sub_group_size() / 2 + 1)", false, func(it item) int64 { return it.from(it.lane() ^ (it.lanes/2 + 1)) }},
	{"sub_group_rotate(x, -1)", false, func(it item) int64 { return it.from((it.lane() + it.lanes - 1) % it.lanes) }},
	{"sub_group_clustered_rotate(x, 3, 4)", false, func(it item) int64 { return it.from(it.lane()&^3 | (it.lane()+3)&3) }},
	{"sub_group_broadcast_first(x)", true, func(it item) int64 { return it.activeValues()[0] }},
	{"!!sub_group_non_uniform_all_equal(x)", true, func(it item) int64 { return truth(allEqual(it.activeValues())) }},
}

func subGroupChecks(n number) []check {
	checks := slices.Clone(exchangeChecks)
	for _, operation := range []string{"add", "min", "max"} {
		checks = append(checks, folds(n, "sub_group_", operation)...)
	}
	for i, operation := range n.operations() {
		checks = append(append(checks, folds(n, "sub_group_non_uniform_", operation)...), clustered(n, operation, 4>>(i%3)))
	}
	return checks
}

func workGroupChecks(n number) []check {
	var checks []check
	for _, operation := range n.operations() {
		checks = append(checks, folds(n, "work_group_", operation)...)
	}
	return slices.Concat(checks, []check{
		{"work_group_broadcast(x, 0)", false, func(it item) int64 { return it.x[0] }},
		{"work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) - 1, get_local_size(2) - 1)", false,
			func(it item) int64 { return it.x[len(it.x)-1] }},
	})
}

func anyOf(values []int64) int64 { return intType.fold("logical_or", values) }
func allOf(values []int64) int64 { return intType.fold("logical_and", values) }

var queryChecks = []check{
	{"lane", false, func(it item) int64 { return int64(it.lane()) }},
	{"get_sub_group_id()", false, func(it item) int64 { return int64(it.id / it.lanes) }},
	{"get_sub_group_size()", false, func(it item) int64 { return int64(it.size()) }},
	{"get_max_sub_group_size()", false, func(it item) int64 { return int64(it.lanes) }},
	{"get_num_sub_groups()", false, func(it item) int64 { return int64((len(it.x) + it.lanes - 1) / it.lanes) }},
	{"!!sub_group_any(x)", false, func(it item) int64 { return anyOf(it.x[it.first():][:it.size()]) }},
	{"!!sub_group_all(x)", false, func(it item) int64 { return allOf(it.x[it.first():][:it.size()]) }},
	{"!!work_group_any(x)", false, func(it item) int64 { return anyOf(it.x) }},
	{"!!work_group_all(x)", false, func(it item) int64 { return allOf(it.x) }},
	{"!!sub_group_non_uniform_any(x)", true, func(it item) int64 { return anyOf(it.activeValues()) }},
	{"!!sub_group_non_uniform_all(x)", true, func(it item) int64 { return allOf(it.activeValues()) }},
	{"!!sub_group_elect()", true, func(it item) int64 { return truth(len(it.span("", it.first(), it.id, true)) == 0) }},
	{"as_long(sub_group_ballot(x & 1).xy)", true, func(it item) int64 { return it.ballot(isOdd) }},
	{"!!sub_group_inverse_ballot((uint4)6)", true, func(it item) int64 { return twice(6) >> it.lane() & 1 }},
	{"!!sub_group_ballot_bit_extract((uint4)x, 1)", true, func(it item) int64 { return it.x[it.id] >> 1 & 1 }},
	{"sub_group_ballot_bit_count((uint4)x)", true, func(it item) int64 { return count(twice(it.x[it.id]) & it.allLanes()) }},
	{"sub_group_ballot_inclusive_scan((uint4)x)", true, func(it item) int64 { return count(twice(it.x[it.id]) & (2*it.below() + 1)) }},
	{"sub_group_ballot_exclusive_scan((uint4)x)", true, func(it item) int64 { return count(twice(it.x[it.id]) & it.below()) }},
	{"sub_group_ballot_find_lsb((uint4)(x | 8))", true, func(it item) int64 { return int64(bits.TrailingZeros64(uint64(it.x[it.id] | 8))) }},
	{"sub_group_ballot_find_msb((uint4)(x | 1))", true, func(it item) int64 { return int64(bits.Len64(uint64(twice(it.x[it.id]|1)&it.allLanes())) - 1) }},
	{"as_long(sub_group_ballot(1).zw | get_sub_group_ge_mask().zw)", false, func(item) int64 { return 0 }},
	{"as_long(get_sub_group_eq_mask().xy)", false, func(it item) int64 { return it.below() + 1 }},
	{"as_long(get_sub_group_lt_mask().xy)", false, item.below},
	{"as_long(get_sub_group_le_mask().xy)", false, func(it item) int64 { return 2*it.below() + 1 }},
	{"as_long(get_sub_group_ge_mask().xy)", false, func(it item) int64 { return it.allLanes() &^ it.below() }},
	{"as_long(get_sub_group_gt_mask().xy)", false, func(it item) int64 { return it.allLanes() &^ (2*it.below() + 1) }},
}

// requiring returns the attribute that asks for a sub-group size, or nothing for a size of 0.
func requiring(size uint64) string {
	if size == 0 {
		return ""
	}
	return fmt.Sprintf("__attribute__((intel_reqd_sub_group_size(%d))) ", size)
}

func source(n number, size uint64, checks []check) string {
	var text strings.Builder
	fmt.Fprintf(&text, `#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
typedef %[1]s3 T3;
%[2]skernel void check(global const long *xs, global const long *ms, global const char *active, global long *out) {
	size_t i = get_group_id(0) * get_enqueued_local_size(0) * get_local_size(1) * get_local_size(2) + get_local_linear_id();
	size_t n = get_global_size(0) * get_global_size(1) * get_global_size(2);
	%[1]s x = xs[i], m = ms[i];
	uint lane = get_sub_group_local_id();
`, n.name, requiring(size))
	for i, c := range checks {
		conversion := "(long)"
		if n.floats {
			conversion = "convert_long_sat"
		}
		fmt.Fprintf(&text, "\tif (%d || active[i]) out[%d * n + i] = %s(%s);\n", truth(!c.divergent), i, conversion, c.expression)
	}
	return text.String() + "}\n"
}

// A shape is a range. Its groups lie along x, and the last may be short.
type shape struct{ global, local []uint64 }

var shapes = []shape{{[]uint64{2*300 + 37}, []uint64{300}}, {[]uint64{10, 3, 3}, []uint64{5, 3, 3}}, {[]uint64{3}, []uint64{1}}}

func product(sizes []uint64) int {
	n := 1
	for _, size := range sizes {
		n *= int(size)
	}
	return n
}

// run compares checks with the model, in a kernel that requires a sub-group size unless that is 0.
func run(t *testing.T, n number, size uint64, checks []check) {
	e := cltest.New(t)
	if n.name == "half" && !e.Supports("cl_khr_fp16") {
		t.Skip("the device lacks cl_khr_fp16")
	}
	k := e.Kernel(source(n, size, checks), "-cl-std=CL3.0 -w", "check")
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range shapes {
		items, group := product(s.global), product(s.local)
		x, m, active := make([]int64, items), make([]int64, items), make([]bool, items)
		for i := range items {
			x[i], m[i], active[i] = n.wrap(random.Int64N(7)-3), n.wrap(random.Int64N(2)*2-1), random.IntN(3) > 0
			if i%5 == 2 && !n.floats {
				x[i], m[i] = n.wrap(random.Int64()), n.wrap(random.Int64()|1)
			}
		}
		var lanes uint64
		cltest.Must(t, "clGetKernelSubGroupInfo", k, e.Device, cl.KernelMaxSubGroupSizeForNDRange, 8*len(s.local), s.local, 8, &lanes, nil)
		if size != 0 && lanes != size {
			t.Fatalf("the sub-groups have %d work-items, not %d", lanes, size)
		}
		out := cltest.Zeros[int64](e, items*len(checks))
		e.Run(k, s.global, s.local, cltest.Buffer(e, x), cltest.Buffer(e, m), cltest.Buffer(e, active), out)
		got := cltest.Read[int64](e, out)
		for c, check := range checks {
			for i := range items {
				if check.divergent && !active[i] {
					continue
				}
				from, to := i-i%group, min(i-i%group+group, items)
				want := check.want(item{i - from, int(lanes), x[from:to], m[from:to], active[from:to]})
				if want != undefined && got[c*items+i] != want {
					t.Errorf("%s in groups of %v: item %d has %d, want %d", check.expression, s.local, i, got[c*items+i], want)
					break
				}
			}
		}
	}
}

func TestSubGroupFunctions(t *testing.T) {
	for _, n := range numbers {
		t.Run(n.name, func(t *testing.T) { run(t, n, 0, subGroupChecks(n)) })
	}
}

func TestWorkGroupFunctions(t *testing.T) {
	for _, n := range numbers[4:] {
		t.Run(n.name, func(t *testing.T) { run(t, n, 0, workGroupChecks(n)) })
	}
}

func TestWorkGroupFunctionsOnTheGPU(t *testing.T) { cltest.AgainOnGPU(t, TestWorkGroupFunctions) }

func TestQueriesVotesAndBallots(t *testing.T) { run(t, intType, 0, queryChecks) }

func TestEveryWidth(t *testing.T) {
	// Each width also gets one required size that takes several of its vectors.
	for width, required := range map[string]uint64{"scalar": 64, "sse4": 16, "avx2": 32} {
		t.Run(width, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_CPU_WIDTH=" + width}, func(t *testing.T) {
				long := numbers[6]
				run(t, intType, 0, queryChecks)
				run(t, long, 0, slices.Concat(subGroupChecks(long), folds(long, "work_group_", "add")))
				if slices.Contains(sizesOf(cltest.New(t)), required) {
					runAtSize(t, required)
				}
			})
		})
	}
}

// The first sub-group can end only after every later one has run.
func TestSubGroupsProgressIndependently(t *testing.T) {
	e := cltest.New(t)
	k := e.Kernel(`kernel void chain(global int *order) {
		local atomic_int turn;
		if (get_local_id(0) == 0) atomic_init(&turn, 0);
		barrier(CLK_LOCAL_MEM_FENCE);
		int mine = get_num_sub_groups() - 1 - get_sub_group_id();
		if (get_sub_group_local_id() == 0) {
			while (atomic_load_explicit(&turn, memory_order_acquire, memory_scope_work_group) != mine) {}
			order[mine] = mine == 0 ? 1 : order[mine - 1] + 1;
			atomic_store_explicit(&turn, mine + 1, memory_order_release, memory_scope_work_group);
		}
	}`, "-cl-std=CL3.0", "chain")
	order := cltest.Zeros[int32](e, 64)
	e.Run(k, []uint64{64}, []uint64{64}, order)
	if got := cltest.Read[int32](e, order)[:4]; !slices.Equal(got, []int32{1, 2, 3, 4}) {
		t.Errorf("the sub-groups wrote %v", got)
	}
}
