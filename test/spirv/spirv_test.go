package spirv_test

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/spv/spvtest"
	"github.com/heddle-cl/heddle/test/cltest"
)

//go:embed testdata/kernels.cl
var kernels string

func built(e *cltest.Env, program cltest.Handle) cltest.Handle {
	e.T.Helper()
	if code, log := e.TryBuild(program, ""); code != cl.Success {
		e.T.Fatalf("clBuildProgram: %v\n%s", code, log)
	}
	return program
}

// expect runs the kernel k on one work-item.
func expect(e *cltest.Env, program cltest.Handle, want ...int32) {
	e.T.Helper()
	out := cltest.Zeros[int32](e, len(want))
	e.Run(e.KernelOf(program, "k"), []uint64{1}, nil, out)
	if got := cltest.Read[int32](e, out); !slices.Equal(got, want) {
		e.T.Errorf("got %v, want %v", got, want)
	}
}

func TestClangsModulesAgreeWithTheirSource(t *testing.T) {
	e := cltest.New(t)
	random := rand.New(rand.NewPCG(3, 4))
	values := make([]int32, 8*64)
	for i := range values {
		values[i] = int32(random.Uint32()) >> random.IntN(32)
	}
	in := cltest.Buffer(e, values)
	run := func(program cltest.Handle, name string) []int32 {
		out := cltest.Zeros[int32](e, len(values))
		e.Run(e.KernelOf(program, name), []uint64{64}, []uint64{16}, in, out)
		return cltest.Read[int32](e, out)
	}
	source := e.Build(kernels, "-cl-std=CL2.0")
	for _, optimisation := range []string{"-O0", "-O2"} {
		module := built(e, e.Module(spvtest.Compile(t, kernels, optimisation)))
		for name := range strings.SplitSeq(cltest.InfoString(t, "clGetProgramInfo", source, cl.ProgramKernelNames), ";") {
			got, want := run(module, name), run(source, name)
			for i := range want {
				if got[i] != want[i] {
					t.Errorf("%s %s: result %d of work-item %d is %d, want %d", name, optimisation, i%8, i/8, got[i], want[i])
					break
				}
			}
		}
	}
}

// store writes the values of ids to %out.
func store(ids ...string) (text string) {
	for i, id := range ids {
		if i == 0 {
			text += "\n%at0 = OpCopyObject %pointer %out\n"
		} else {
			text += fmt.Sprintf("%%at%d = OpInBoundsPtrAccessChain %%pointer %%at%d %%one\n", i, i-1)
		}
		text += fmt.Sprintf("OpStore %%at%d %%%s\n", i, id)
	}
	return text
}

func TestEveryVersionAndByteOrder(t *testing.T) {
	e := cltest.New(t)
	var il []byte
	for version := range strings.FieldsSeq(cltest.InfoString(t, "clGetDeviceInfo", e.Device, cl.DeviceILVersion)) {
		il = spvtest.Assemble(t, strings.TrimPrefix(version, "SPIR-V_"), spvtest.Kernel("", "", store("three")))
		expect(e, built(e, e.Module(il)), 3)
	}
	for word := range slices.Chunk(il, 4) {
		slices.Reverse(word)
	}
	expect(e, built(e, e.Module(il)), 3)
}

// Clang writes none of these, and each must fold as it runs.
func TestInstructionsAndTheirConstantForms(t *testing.T) {
	e := cltest.New(t)
	operations := []string{
		"SMod %minus7 %three", "SRem %minus7 %three", "SDiv %minus7 %three", "UMod %minus7 %three", "SNegate %minus7",
		"Not %three", "ShiftRightArithmetic %minus7 %one", "ShiftRightLogical %minus7 %three", "CompositeExtract %vector 2",
		"ShiftLeftLogical %one %minus7",
	}
	want := []int32{2, -1, -2, 0, 7, -4, -4, 0x1fffffff, 3, 1 << 25}
	declarations, body := "%vector = OpConstantComposite %int4 %zero %one %three %minus7\n", ""
	var ids []string
	for i, operation := range operations {
		name, operands, _ := strings.Cut(operation, " ")
		declarations += fmt.Sprintf("%%folded%d = OpSpecConstantOp %%int %s\n", i, operation)
		body += fmt.Sprintf("%%run%d = Op%s %%int %s\n", i, name, operands)
		ids = append(ids, fmt.Sprint("folded", i), fmt.Sprint("run", i))
		want = slices.Insert(want, 2*i, want[2*i])
	}
	expect(e, built(e, e.Module(spvtest.Assemble(t, "1.0", spvtest.Kernel("", declarations, body+store(ids...))))), want...)
}

func TestSpecialisationConstants(t *testing.T) {
	e := cltest.New(t)
	program := e.Module(spvtest.Assemble(t, "1.1", spvtest.Kernel(
		"OpDecorate %length SpecId 4\nOpDecorate %flag SpecId 5\nOpDecorate %real SpecId 6",
		`%length = OpSpecConstant %int 2
		%flag = OpSpecConstantFalse %bool
		%real = OpSpecConstant %double 1.5
		%longer = OpSpecConstantOp %int IAdd %length %one
		%array = OpTypeArray %long %longer
		%private = OpTypePointer Function %array`,
		`%variable = OpVariable %private Function
		%end = OpPtrAccessChain %private %variable %one
		%from = OpConvertPtrToU %int %variable
		%to = OpConvertPtrToU %int %end
		%size = OpISub %int %to %from
		%chosen = OpSelect %int %flag %three %one
		%whole = OpConvertFToS %int %real`+store("size", "chosen", "whole"))))
	expect(e, built(e, program), 24, 1, 1)

	e = cltest.New(t) // a program with kernels cannot be built again
	il := cltest.InfoSlice[byte](t, "clGetProgramInfo", program, cl.ProgramIL)
	program = e.Module(il)
	cltest.Must(t, "clSetProgramSpecializationConstant", program, 4, 4, []int32{9})
	cltest.Must(t, "clSetProgramSpecializationConstant", program, 5, 1, []byte{2})
	cltest.Must(t, "clSetProgramSpecializationConstant", program, 6, 8, []float64{-42.9})
	expect(e, built(e, program), 80, 3, -42)

	if code := cltest.Call("clSetProgramSpecializationConstant", program, 7, 4, []int32{0}); code != cl.InvalidSpecID {
		t.Errorf("an unknown id: %v", code)
	}
	if code := cltest.Call("clSetProgramSpecializationConstant", program, 6, 4, []int32{0}); code != cl.InvalidValue {
		t.Errorf("a wrong size: %v", code)
	}
}

func TestModulesLinkWithEachOtherAndWithSource(t *testing.T) {
	e := cltest.New(t)
	caller := spvtest.Compile(t, `int twice(int), next(int); kernel void k(global int *out) { *out = next(twice(20)); }`, "-O2")
	callee := spvtest.Compile(t, `int twice(int x) { return 2 * x; }`, "-O2")
	expect(e, linked(e, e.Module(caller), e.Module(callee), e.Source(`int next(int x) { return x + 1; }`)), 41)

	if code, log := e.TryBuild(e.Module(caller), ""); code != cl.BuildProgramFailure || !strings.Contains(log, "undefined function 'twice'") {
		t.Errorf("the caller alone: %v\n%s", code, log)
	}
}

func TestInvalidModuleGetsACodeAndAReason(t *testing.T) {
	output := cltest.InProcess(t, []string{"HEDDLE_LOG=1"}, func(t *testing.T) {
		e := cltest.New(t)
		il := spvtest.Assemble(t, "1.0", spvtest.Kernel("", "", "%sum = OpFAdd %int %one %one"))
		tooExact := spvtest.Assemble(t, "1.0", spvtest.Kernel("OpDecorate %q !6170 !0x3f800000", "", "%f = OpConvertSToF %float %one\n%q = OpFDiv %float %f %f"))
		for _, bad := range [][]byte{il, tooExact, il[:len(il)-4], []byte("kernel void k() {} \n")} {
			if _, code := cltest.Create("clCreateProgramWithIL", e.Context, bad, len(bad)); code != cl.InvalidValue {
				t.Errorf("got %v", code)
			}
		}
	})
	for _, reason := range []string{"the operands must be floating-point, not i32 (OpFAdd", "error of 1 ULPs", "ends inside a function", "magic number"} {
		if !strings.Contains(output, reason) {
			t.Errorf("the log lacks %q:\n%s", reason, output)
		}
	}
}
