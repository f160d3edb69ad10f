package arm64_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/target"
)

// An x86 host hides a missing fence from the emulated tests. So the instructions themselves are held to the
// mappings of Arm's "C/C++ Atomics Application Binary Interface Standard for the Arm 64-bit Architecture".

type order struct {
	name             string
	acquire, release bool
}

var (
	relaxed, acquire, release = order{"relaxed", false, false}, order{"acquire", true, false}, order{"release", false, true}
	acqRel, seqCst            = order{"acq_rel", true, true}, order{"seq_cst", true, true}
	allOrders                 = []order{relaxed, acquire, release, acqRel, seqCst}
)

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// A mapping gives the ordering instructions that Arm lists for an operation, sorted.
type mapping func(o order, t *target.Target) string

func has(t *target.Target, feature string) bool { return strings.Contains(t.Features, "+"+feature) }

func load(o order, t *target.Target) string {
	if o == acquire && has(t, "rcpc") {
		return "ldapr"
	}
	return when(o.acquire, "ldar")
}

func store(o order, _ *target.Target) string { return when(o.release, "stlr") }

func fence(o order, _ *target.Target) string {
	return when(o != relaxed, "dmb ish") + when(o == acquire, "ld")
}

// update has one instruction with LSE, and else a loop of exclusives.
func update(instruction string) mapping {
	return func(o order, t *target.Target) string {
		if has(t, "lse") {
			return instruction + when(o.acquire, "a") + when(o.release, "l")
		}
		return "ld" + when(o.acquire, "a") + "xr st" + when(o.release, "l") + "xr"
	}
}

var operations = []struct {
	// statement has ORDER in it, and uses the atomic_int *p and the int x.
	statement string
	orders    []order
	mapping   mapping
	// mayStrengthen allows the mapping of seq_cst for any order but a relaxed fence.
	mayStrengthen bool
}{
	{"x = atomic_load_explicit(p, ORDER)", []order{relaxed, acquire, seqCst}, load, false},
	{"atomic_store_explicit(p, x, ORDER)", []order{relaxed, release, seqCst}, store, false},
	{"atomic_flag_clear_explicit((global atomic_flag *)p, ORDER)", []order{relaxed, release, seqCst}, store, false},
	{"x = atomic_exchange_explicit(p, x, ORDER)", allOrders, update("swp"), false},
	{"atomic_exchange_explicit(p, x, ORDER)", allOrders, update("swp"), false},
	{"x = atomic_flag_test_and_set_explicit((global atomic_flag *)p, ORDER)", allOrders, update("swp"), false},
	{"x = atomic_fetch_add_explicit(p, x, ORDER)", allOrders, update("ldadd"), false},
	{"atomic_fetch_sub_explicit(p, x, ORDER)", allOrders, update("ldadd"), false},
	{"x = atomic_fetch_or_explicit(p, x, ORDER)", allOrders, update("ldset"), false},
	{"x = atomic_fetch_and_explicit(p, x, ORDER)", allOrders, update("ldclr"), false},
	{"x = atomic_fetch_xor_explicit((global atomic_long *)p, (long)x, ORDER)", allOrders, update("ldeor"), false},
	{"x = atomic_fetch_max_explicit(p, x, ORDER)", allOrders, update("ldsmax"), false},
	{"atomic_compare_exchange_strong_explicit(p, &x, 1, ORDER, memory_order_relaxed)", allOrders, update("cas"), true},
	{"atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, ORDER, memory_scope_device)", allOrders, fence, true},
	{"mem_fence(CLK_GLOBAL_MEM_FENCE)", []order{acqRel}, fence, false},
	{"read_mem_fence(CLK_GLOBAL_MEM_FENCE)", []order{acquire}, fence, false},
	{"write_mem_fence(CLK_GLOBAL_MEM_FENCE)", []order{release}, fence, false},
	{"work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device)", []order{acqRel}, fence, false},
}

var (
	ordering = regexp.MustCompile(`(?m)^\t(dmb\t\w+|ldap?r|stlr|lda?xr|stl?xr|(?:swp|cas|(?:ld|st)(?:add|set|clr|eor|smax))a?l?)\b(.*)`)
	// With the zero register as its destination an instruction does not count as a read, which a later fence must order.
	dropsResult = regexp.MustCompile(`^st(add|set|clr|eor|smax)|^(swp|ld(add|set|clr|eor|smax))\w*\t\w+, [wx]zr|^cas\w*\t[wx]zr`)
)

// orderingInstructions returns the kinds that some code has, sorted.
func orderingInstructions(t *testing.T, code string) string {
	t.Helper()
	var kinds []string
	for _, match := range ordering.FindAllStringSubmatch(code, -1) {
		if dropsResult.MatchString(match[1] + match[2]) {
			t.Errorf("%s drops its result", match[0])
		}
		kinds = append(kinds, strings.ReplaceAll(match[1], "\t", " "))
	}
	slices.Sort(kinds)
	return strings.Join(slices.Compact(kinds), " ")
}

// lowerings are the ways in which an atomic operation reaches the code generator.
var lowerings = []struct {
	name, address string
	scalar        bool
}{{"lane by lane", "a + 2 * i", false}, {"one address", "a", false}, {"scalar", "a + 2 * i", true}}

func TestMemoryOrdersFollowArmsMappings(t *testing.T) {
	checked := 0
	for _, op := range operations {
		for _, o := range op.orders {
			statement := strings.ReplaceAll(op.statement, "ORDER", "memory_order_"+o.name)
			var source strings.Builder
			for i, l := range lowerings {
				fmt.Fprintf(&source, `kernel void k%d(global atomic_int *a, global int *data) {
					size_t i = get_global_id(0); global atomic_int *p = %s; int x = data[i]; %s; data[i] = x + 1; }`, i, l.address, statement)
			}
			b := compile(t, source.String(), "-cl-std=CL3.0")
			for i, l := range lowerings {
				for _, processor := range []target.Target{cortexA53, neoverseN1} {
					r := request(&b.Program.Kernels[i], processor)
					r.Schedule = abi.Schedule{Scalar: l.scalar, TypicalSize: [3]uint32{4, 1, 1}}
					got, want := orderingInstructions(t, listing(t, b, r, protocol.Assembly)), op.mapping(o, &processor)
					if got != want && (!op.mayStrengthen || want == "" || got != op.mapping(seqCst, &processor)) {
						t.Errorf("%s, %s, with %s: got %q, want %q", statement, l.name, processor.Features, got, want)
					}
					checked++
				}
			}
		}
	}
	t.Logf("%d cases", checked)
}
