package builtins_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/spv/spvtest"
	"github.com/heddle-cl/heddle/test/cltest"
)

// unspecifiedValues each leave some value in v. The arguments are zero, minus_one and four.
var unspecifiedValues = map[string]string{
	"quotient":          "int v = i / zero;",
	"remainder":         "uint v = (uint)i % (uint)zero;",
	"literal_quotient":  "int v = 1 / 0;",
	"overflow":          "int low = INT_MIN, v = low / minus_one;",
	"overflowing_rest":  "long low = LONG_MIN, v = low % minus_one;",
	"vector_quotient":   "int v = ((int2)(i) / (int2)(four, zero)).x;",
	"cast":              "float f = 1e20f * four; int v = f;",
	"literal_cast":      "int v = (int)1e20f;",
	"negative_cast":     "double f = minus_one; uint v = f;",
	"conversion":        "int v = convert_int4_rte((float4)(NAN)).y;",
	"narrow_conversion": "int v = convert_uchar(100.0f * four);",
	"element":           "int4 e = i; int v = e[four];",
	"inserted_element":  "int4 e = i; e[four] = 1; int v = e.x;",
	"fourth_of_three":   "int v = as_int((uchar3)(i, 1, 2));",
	"high_of_three":     "int3 e = i; int v = e.hi.y;",
	"scalar":            "int v;",
	"scalar_in_loop":    "int v = 0; for (int j = 0; j < four; j++) { int u; v = u; }",
	"vector":            "float4 e; e.x = i; int v = e.y > 0;",
	"member":            "struct { int a, b; } s; s.a = i; int v = s.b;",
	"array":             "int a[300]; a[0] = i; int v = a[four];",
	"varying_array":     "int a[300]; int v = a[i];",
	"array_of_a_group":  "int a[300]; int v = a[i + get_local_id(0)];",
	"local_memory":      "local int a[8]; int v = a[four];",
	"local_scalar":      "local int u; int v = u;",
	"local_member":      "local int2 u[2]; u[0].x = i; barrier(CLK_LOCAL_MEM_FENCE); int v = u[1].y;",
	"local_beside_sum":  "local int u; float e = 0; for (int j = 0; j < 16 * four; j++) e += sin((float)j); out[i] = e > 99; int v = u;",
	"missing_result":    "int v = no_result(zero);",
	"leading_zeros":     "int v = __builtin_clz(zero);",
	"infinity":          "float most = INFINITY; int v = i < most ? 9 : 0;",
	"not_a_number":      "int v = exp(NAN) + sin(INFINITY) > i ? 9 : 0;",
}

// Whatever the value is, one of the branches runs, and so does the code behind them. The test is for
// equality, since LLVM gives an ordering of undef a fixed result.
const usesUnspecified = `
kernel void %s(global int *out, int zero, int minus_one, int four) {
	int i = get_global_id(0);
	%s
	if (v == i)
		atomic_add(out + i, 1);
	else
		atomic_sub(out + i, -1);
	out[i] += 4;
}`

// The specialised variants know the arguments, so that the optimiser sees each case.
func onEachVariant(t *testing.T, body func(t *testing.T)) {
	t.Parallel()
	for _, variant := range [][2]string{{"auto", "off"}, {"auto", "eager"}, {"scalar", "eager"}} {
		t.Run(variant[0]+"-"+variant[1], func(t *testing.T) {
			cltest.InProcess(t, []string{
				"HEDDLE_CPU_WIDTH=" + variant[0], "HEDDLE_CPU_SPECIALISE=" + variant[1], "HEDDLE_GPU_SPECIALISE=" + variant[1],
			}, body)
		})
	}
}

func TestUnspecifiedValuesSpoilNothingElse(t *testing.T) {
	onEachVariant(t, func(t *testing.T) {
		e := cltest.New(t)
		source := "int no_result(int x) { if (x) return 1; }"
		for name, statements := range unspecifiedValues {
			source += fmt.Sprintf(usesUnspecified, name, statements)
		}
		program := e.Build(source, "-w -cl-finite-math-only")
		for name := range unspecifiedValues {
			for _, items := range []int{64, 1} { // One work-item has a lowering of its own.
				out, size := cltest.Zeros[int32](e, items), []uint64{uint64(items)}
				e.Run(e.KernelOf(program, name), size, size, out, int32(0), int32(-1), int32(4))
				if got := cltest.Read[int32](e, out); !slices.Equal(got, slices.Repeat([]int32{5}, items)) {
					t.Errorf("%s: got %v, want 5 throughout", name, got)
				}
			}
		}
	})
}

func TestDivisionBesideAnUnspecifiedOne(t *testing.T) {
	onEachVariant(t, func(t *testing.T) {
		e := cltest.New(t)
		kernel := e.Kernel(`kernel void k(global int *x, global int *out, int d) {
			int i = get_global_id(0), by = i & 1 ? d : 0;
			int quotient = x[i] / by, rest = x[i] % by, share = 1000 / by;
			vstore3(i & 1 ? (int3)(quotient, rest, share) : -1, i, out);
		}`, "", "k")
		x := []int32{math.MinInt32, math.MinInt32 + 1, 0, 0, 1, 77, -1, -77, 5, math.MaxInt32}
		for _, d := range []int32{-1, 1, -2, 10, math.MinInt32} {
			out := cltest.Zeros[int32](e, 3*len(x))
			e.Run(kernel, []uint64{uint64(len(x))}, nil, cltest.Buffer(e, x), out, d)
			var want []int32
			for i := 1; i < len(x); i += 2 {
				want = append(want, -1, -1, -1, x[i]/d, x[i]%d, 1000/d)
			}
			if got := cltest.Read[int32](e, out); !slices.Equal(got, want) {
				t.Errorf("by %d: got %v, want %v", d, got, want)
			}
		}
	})
}

// The fill that stands for an array's unset contents must not swallow the kernel's own zeros.
func TestPrivateArrayKeepsItsZeros(t *testing.T) {
	e := cltest.New(t)
	program := e.Build(`kernel void nines(global int *out, int fill) {
		int a[200], i = get_global_id(0);
		for (int j = 0; j < 200; j++) a[j] = fill;
		a[i] += 1;
		out[i] = a[out[i]];
	}
	kernel void zeros(global int *out) {
		int a[200] = {0}, i = get_global_id(0);
		a[i] += 1;
		out[i] = a[out[i]];
	}`, "")
	e.Run(e.KernelOf(program, "nines"), []uint64{64}, nil, cltest.Zeros[int32](e, 64), int32(9)) // leaves nines in private memory
	out := cltest.Zeros[int32](e, 64)
	e.Run(e.KernelOf(program, "zeros"), []uint64{64}, nil, out)
	if got := cltest.Read[int32](e, out); !slices.Equal(got, append([]int32{1}, make([]int32, 63)...)) {
		t.Errorf("got %v, want 1 and zeros", got)
	}
}

func TestUnspecifiedValuesOfSPIRVSpoilNothingElse(t *testing.T) {
	const declarations = `%huge = OpConstant %float 1e20
		%forty = OpConstant %int 40
		%any = OpUndef %int
		%vector = OpConstantComposite %int4 %zero %one %three %any
		%private = OpTypePointer Function %int`
	const use = `
		%large = OpSGreaterThan %bool %v %three
		OpBranchConditional %large %yes %no
		%yes = OpLabel
		OpStore %out %one Volatile
		OpBranch %end
		%no = OpLabel
		OpStore %out %zero Volatile
		OpBranch %end
		%end = OpLabel
		OpStore %out %three`
	e := cltest.New(t)
	for _, body := range []string{
		"%v = OpUndef %int",
		"%v = OpSDiv %int %one %zero",
		"%v = OpSMod %int %one %zero",
		"%v = OpUDiv %int %one %any",
		"%v = OpConvertFToS %int %huge",
		"%v = OpShiftLeftLogical %int %one %forty",
		"%v = OpBitwiseXor %int %one %any",
		"%v = OpCompositeExtract %int %vector 3",
		"%v = OpVectorExtractDynamic %int %vector %forty",
		"%w = OpVectorInsertDynamic %int4 %vector %one %minus7; %v = OpCompositeExtract %int %w 0",
		"%w = OpVectorShuffle %int4 %vector %vector 0xffffffff 0 0 0; %v = OpCompositeExtract %int %w 0",
		"%p = OpVariable %private Function; %v = OpLoad %int %p",
	} {
		il := spvtest.Assemble(t, "1.0", spvtest.Kernel("", declarations, strings.ReplaceAll(body, ";", "\n")+use))
		program := e.Own("clReleaseProgram", cltest.MustCreate(t, "clCreateProgramWithIL", e.Context, il, len(il)))
		if code, log := e.TryBuild(program, ""); code != cl.Success {
			t.Fatalf("%s: %v\n%s", body, code, log)
		}
		out := cltest.Zeros[int32](e, 1)
		e.Run(e.KernelOf(program, "k"), []uint64{1}, nil, out)
		if got := cltest.Read[int32](e, out)[0]; got != 3 {
			t.Errorf("%s: got %d, want 3", body, got)
		}
	}
}

func TestPointerBeforeAnArrayComesBack(t *testing.T) {
	const frame = `kernel void %s(global int *out, int n) {
		%s int list[3];
		for (int j = 0; j < 3; j++) list[j] = j;
		%s
		out[0] = list[0] + list[1] + list[2];
	}`
	walks := []string{
		"P q = list; while (q >= list) q--; q[1] = 10;",
		"P q = list - 1; *++q = 10;",
		"P q = list - n; for (int j = 0; j < 3; j++) if (list[j] == 0) *++q = 10;",
		"P q = &list[n - 2]; q[1] = 10;",
		"(list - 1)[n] = 10;",
	}
	onEachVariant(t, func(t *testing.T) {
		e := cltest.New(t)
		var source string
		var names []string
		for _, spaces := range [][2]string{{"private", "private"}, {"private", "generic"}, {"local", "local"}, {"local", "generic"}} {
			for i, walk := range walks {
				name := fmt.Sprintf("%s_%s_%d", spaces[0], spaces[1], i)
				source += fmt.Sprintf(frame, name, spaces[0], strings.Replace(walk, "P ", spaces[1]+" int *", 1))
				names = append(names, name)
			}
		}
		program := e.Build(source, "-w -cl-std=CL2.0")
		for _, name := range names {
			out := cltest.Zeros[int32](e, 1)
			e.Run(e.KernelOf(program, name), []uint64{1}, nil, out, int32(1))
			if got := cltest.Read[int32](e, out)[0]; got != 13 {
				t.Errorf("%s: got %d, want 13", name, got)
			}
		}
	})
}
