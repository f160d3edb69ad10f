package builtins

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// Each function gets awkward arguments once as literals and once from memory. The results differ if
// its code has poison, or if the optimiser fuses operations that the processor cannot.
func TestFoldedCallsAgreeWithRunningOnes(t *testing.T) {
	onISAs(t, []string{"auto", "sse4"}, compareFoldedCalls)
}

func compareFoldedCalls(t *testing.T) {
	type arguments struct {
		x, y string
		n    int32
	}
	rows := []arguments{
		{"NAN", "2", 3}, {"2", "NAN", math.MinInt32}, {"INFINITY", "-INFINITY", math.MaxInt32}, {"-INFINITY", "3", -1},
		{"3e38f", "3e38f", math.MinInt32}, {"-3e38f", "1e-45f", math.MaxInt32}, {"0", "-0.0f", 0},
	}
	var calls []string
	for name := range strings.FieldsSeq(`cbrt cos cosh cospi erf erfc exp exp10 exp2 expm1 ilogb log log1p logb sin sinh sinpi tan
		tanh tanpi tgamma asinh convert_int_sat convert_ulong_sat_rte convert_uchar_sat_rtp`) {
		calls = append(calls, name+"(x)")
	}
	calls = append(calls, "pow(x, y)", "powr(x, y)", "fmod(x, y)", "remainder(x, y)", "hypot(x, y)", "atan2(x, y)", "nextafter(x, y)",
		"pown(x, n)", "rootn(x, n)", "ldexp(x, n)")
	e := cltest.NewOn(t, cl.DeviceTypeCPU)
	for _, real := range []string{"float", "double"} {
		var source strings.Builder
		fmt.Fprintf(&source, "#define T %s\nkernel void fill(global T *reals, global int *counts) {\n", real)
		for i, row := range rows {
			fmt.Fprintf(&source, "reals[%d] = %s, reals[%d] = %s, counts[%d] = %d;\n", 2*i, row.x, 2*i+1, row.y, i, row.n)
		}
		source.WriteString("}\nvoid all_calls(global double *out, T x, T y, int n) {\n")
		for i, call := range calls {
			fmt.Fprintf(&source, "out[%d] = %s;\n", i, call)
		}
		fmt.Fprintf(&source, `}
			kernel void running(global double *out, global T *reals, global int *counts) {
				int i = get_global_id(0);
				all_calls(out + i * %d, reals[2 * i], reals[2 * i + 1], counts[i]);
			}
			kernel void folded(global double *out) {`, len(calls))
		for i, row := range rows {
			fmt.Fprintf(&source, "all_calls(out + %d, %s, %s, %d);\n", i*len(calls), row.x, row.y, row.n)
		}
		program := e.Build(source.String()+"}", "-w")
		reals, counts := cltest.Zeros[float64](e, 2*len(rows)), cltest.Zeros[int32](e, len(rows))
		running, folded := cltest.Zeros[float64](e, len(rows)*len(calls)), cltest.Zeros[float64](e, len(rows)*len(calls))
		e.Run(e.KernelOf(program, "fill"), []uint64{1}, nil, reals, counts)
		e.Run(e.KernelOf(program, "running"), []uint64{uint64(len(rows))}, nil, running, reals, counts)
		e.Run(e.KernelOf(program, "folded"), []uint64{1}, nil, folded)
		want := cltest.Read[float64](e, running)
		for i, got := range cltest.Read[float64](e, folded) {
			if got != want[i] && (!math.IsNaN(got) || !math.IsNaN(want[i])) {
				t.Errorf("%s %s of %v: %v when folded, %v when run", real, calls[i%len(calls)], rows[i/len(calls)], got, want[i])
			}
		}
	}
}
