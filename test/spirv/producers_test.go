package spirv_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/spv/spvtest"
	"github.com/heddle-cl/heddle/test/cltest"
)

// These are small modules of the forms that DPC++ and other producers write. Debian's assembler
// lacks the newer names, so some words are given as numbers.

func TestProducersFormsOnTheGPU(t *testing.T) {
	cltest.AgainOnGPU(t, TestFormsThatProducersWrite, TestBuiltInVariablesAnywhere, TestIntelSubGroups, TestHostAccessToVariables,
		TestAssertFailsTheLaunch, TestPrintfFromClang, TestRandomArithmeticThatMayContract)
}

// extended is spvtest.Kernel with more capabilities and extensions.
func extended(e *cltest.Env, head, decorations, declarations, body string) cltest.Handle {
	e.T.Helper()
	text := strings.Replace(spvtest.Kernel(decorations, declarations, body), "%std =", head+"\n%std =", 1)
	return built(e, assembled(e, text))
}

func TestFormsThatProducersWrite(t *testing.T) {
	for name, c := range map[string]struct {
		head, decorations, declarations, body string
		want                                  []int32
	}{
		"a variable outside the interface": {
			"", "", "%v = OpVariable %pointer CrossWorkgroup %three", "%x = OpLoad %int %v" + store("x"), []int32{3},
		},
		"debug records that refer forward": {
			`OpExtension "SPV_KHR_non_semantic_info"` + "\n%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.200\"", "",
			"%d1 = OpExtInst %void %debug 25 %one %one %d2 %d1\n%d2 = OpExtInst %void %debug 21 %d2 %one %one %d2",
			"%d3 = OpExtInst %void %debug 23 %d2 %d1\n%d4 = OpExtInst %void %debug 103 %d1 %three %three %one %one" + store("one"), []int32{1},
		},
		"a phi that lists each edge, and an index beyond a vector": {
			"", "", "%v = OpConstantComposite %int4 %one %one %one %one", `%old = OpLoad %int %out
			%unused = OpCompositeExtract %int %v 9
			OpSwitch %old %end 0 %end
			%end = OpLabel
			%x = OpPhi %int %three %entry %three %entry` + store("x"), []int32{3},
		},
		"a constant among the global variables": {
			"", "OpDecorate %v Constant", "%v = OpVariable %pointer CrossWorkgroup %three", "%x = OpLoad %int %v Volatile" + store("x"), []int32{3},
		},
		"the address of a constant in a variable": {
			"", "OpDecorate %v Constant", `%v = OpVariable %pointer CrossWorkgroup %three
			%toSlot = OpTypePointer CrossWorkgroup %pointer
			%slot = OpVariable %toSlot CrossWorkgroup %v`, `%kept = OpLoad %pointer %slot
			%a = OpConvertPtrToU %int %kept
			%b = OpConvertPtrToU %int %v
			%x = OpISub %int %a %b` + store("x"), []int32{0},
		},
		"signed types and same-width conversions": {
			"", "", "%signed = OpTypeInt 32 1", "%s = OpSConvert %signed %minus7\n%x = OpUConvert %int %s" + store("x"), []int32{-7},
		},
		"integers of any width": {
			"OpCapability ArbitraryPrecisionIntegersINTEL\n" + `OpExtension "SPV_INTEL_arbitrary_precision_integers"`, "",
			"%i3 = OpTypeInt 3 0\n%i33 = OpTypeInt 33 0\n%i128 = OpTypeInt 128 0", `%old = OpLoad %int %out
			%seven = OpIAdd %int %old %minus7
			%a = OpUConvert %i3 %seven
			%b = OpIMul %i3 %a %a
			%x = OpSConvert %int %b
			%c = OpUConvert %i33 %seven
			%d = OpIAdd %i33 %c %c
			%e = OpShiftRightLogical %i33 %d %one
			%y = OpUConvert %int %e
			%f = OpSConvert %i128 %seven
			%g = OpIMul %i128 %f %f
			%z = OpUConvert %int %g` + store("x", "y", "z"), []int32{1, -7, 49},
		},
		"four bits, and OpenCL's own error bound": {
			"OpCapability !5112\nOpCapability !6169\n" + `OpExtension "SPV_INTEL_int4"` + "\n" + `OpExtension "SPV_INTEL_fp_max_error"`,
			"OpDecorate %ratio !6170 !0x40200000", "%i4 = OpTypeInt 4 0", `%a = OpUConvert %i4 %three
			%b = OpIMul %i4 %a %a
			%x = OpSConvert %int %b
			%c = OpConvertSToF %float %minus7
			%d = OpConvertSToF %float %three
			%ratio = OpFDiv %float %c %d
			%y = OpConvertFToS %int %ratio` + store("x", "y"), []int32{-7, -2},
		},
		"arithmetic on addresses in constants": {
			"", "", `%v = OpVariable %pointer CrossWorkgroup %three
			%address = OpSpecConstantOp %long ConvertPtrToU %v
			%twice = OpSpecConstantOp %long IAdd %address %address
			%once = OpSpecConstantOp %long ISub %twice %address
			%again = OpSpecConstantOp %pointer ConvertUToPtr %once`, "%x = OpLoad %int %again" + store("x"), []int32{3},
		},
		"hints": {
			`OpCapability MemoryAccessAliasingINTEL
			OpCapability FPFastMathModeINTEL
			OpCapability OptNoneINTEL
			OpCapability KernelAttributesINTEL
			OpExtension "SPV_INTEL_memory_access_aliasing"
			OpExtension "SPV_INTEL_fp_fast_math_mode"
			OpExtension "SPV_INTEL_optnone"
			OpExtension "SPV_INTEL_kernel_attributes"`,
			`OpExecutionMode %k MaxWorkgroupSizeINTEL 8 8 8
			%domain = OpAliasDomainDeclINTEL
			%scope = OpAliasScopeDeclINTEL %domain
			%list = OpAliasScopeListDeclINTEL %scope
			OpDecorate %sum FPFastMathMode !0x3001f`, "%half = OpConstant %float 2.5",
			"%sum = OpFAdd %float %half %half\n%x = OpConvertFToS %int %sum\nOpStore %out %x Aligned|AliasScopeINTELMask 4 %list", []int32{5},
		},
		"untyped pointers": {
			"OpCapability !4473\n" + `OpExtension "SPV_KHR_untyped_pointers"`, "", `!0x31141 %any !5
			%pair = OpTypeStruct %char %int4
			%byte = OpConstant %char 9
			%vector = OpConstantComposite %int4 %zero %one %three %minus7
			%both = OpConstantComposite %pair %byte %vector
			%nowhere = OpConstantNull %long
			!0x61142 %any %v !5 %pair %both`, `!0x71143 %any %last %pair %v %one %three
			!0x61147 %any %second %int4 %v %one
			%x = OpLoad %int %last
			%four = OpExtInst %int4 %std vloadn %nowhere %second 4
			%y = OpCompositeExtract %int %four 2` + store("x", "y"), []int32{-7, 3},
		},
		"bfloat16": {
			"OpCapability Int16\nOpCapability !6115\n" + `OpExtension "SPV_INTEL_bfloat16_conversion"`, "",
			"%short = OpTypeInt 16 0\n%tie = OpConstant %float 259\n%bits = OpConstant %int 0x7f800001", `!0x417e4 %short %a %tie
			!0x417e5 %float %b %a
			%x = OpConvertFToS %int %b
			%nan = OpBitcast %float %bits
			!0x417e4 %short %c %nan
			%y = OpUConvert %int %c` + store("x", "y"), []int32{260, 0x7fc0},
		},
		"function pointers": {
			"OpCapability FunctionPointersINTEL\n" + `OpExtension "SPV_INTEL_function_pointers"`, "", binarySignature + `
			%code = OpTypePointer CodeSectionINTEL %binary
			%toOwn = OpConstantFunctionPointerINTEL %code %own
			%toOther = OpConstantFunctionPointerINTEL %code %other
			%toSlot = OpTypePointer CrossWorkgroup %code
			%slot = OpVariable %toSlot CrossWorkgroup %toOther
			` + ownHead + `%start = OpLabel
			%sum = OpIAdd %int %a %b
			OpReturnValue %sum
			OpFunctionEnd
			%other = OpFunction %int None %binary
			%c = OpFunctionParameter %int
			%d = OpFunctionParameter %int
			%begin = OpLabel
			%product = OpIMul %int %c %d
			OpReturnValue %product
			OpFunctionEnd`, `%first = OpLoad %code %slot Volatile
			%x = OpFunctionPointerCallINTEL %int %first %three %minus7
			OpStore %slot %toOwn Volatile
			%second = OpLoad %code %slot Volatile
			%y = OpFunctionPointerCallINTEL %int %second %three %minus7` + store("x", "y"), []int32{-21, -4},
		},
		"a long composite and a split barrier": {
			"OpCapability !6089\nOpCapability !6141\n" + `OpExtension "SPV_INTEL_long_composites"` + "\n" + `OpExtension "SPV_INTEL_split_barrier"`, "",
			"%two = OpConstant %int 2\n%v = OpConstantComposite %int4 %zero %one\nOpConstantCompositeContinuedINTEL %three %minus7",
			"OpControlBarrierArriveINTEL %two %two %zero\nOpControlBarrierWaitINTEL %two %two %zero\n%x = OpCompositeExtract %int %v 3" + store("x"), []int32{-7},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := cltest.New(t)
			expect(e, extended(e, c.head, c.decorations, c.declarations, c.body), c.want...)
		})
	}
}

// This would take minutes if each line cost its file's name once for every call around it.
func TestManyLinesInDeeplyInlinedCode(t *testing.T) {
	e := cltest.New(t)
	records := "%source = OpExtInst %void %debug 35 %file\n%f = OpExtInst %void %debug 20 %file %void %source %one %one\n" +
		"%call0 = OpExtInst %void %debug 25 %one %one %f\n"
	for i := range 120 {
		records += fmt.Sprintf("%%call%d = OpExtInst %%void %%debug 25 %%one %%one %%f %%call%d\n", i+1, i)
	}
	var body strings.Builder
	body.WriteString("%scope = OpExtInst %void %debug 23 %f %call120\n")
	for i := range 4000 {
		fmt.Fprintf(&body, "OpLine %%file %d 1\n%%x%[1]d = OpIAdd %%int %%one %%three\n", i+1)
	}
	start := time.Now()
	program := extended(e, `OpExtension "SPV_KHR_non_semantic_info"`+"\n%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.200\"",
		`%file = OpString "`+strings.Repeat("a", 60000)+`"`, records, body.String()+store("x4000"))
	if took := time.Since(start); took > 30*time.Second {
		t.Errorf("the build took %v", took)
	}
	expect(e, program, 4)
}

// overItems runs the kernel k in one work-group, on a buffer that starts by counting from 0.
func overItems(e *cltest.Env, program cltest.Handle, items, words int) []int32 {
	e.T.Helper()
	values := make([]int32, words)
	for i := range values {
		values[i] = int32(i)
	}
	out := cltest.Buffer(e, values)
	e.Run(e.KernelOf(program, "k"), []uint64{uint64(items)}, []uint64{uint64(items)}, out)
	return cltest.Read[int32](e, out)
}

func TestBuiltInVariablesAnywhere(t *testing.T) {
	e := cltest.New(t)
	for _, storage := range []string{"Input", "CrossWorkgroup", "UniformConstant"} {
		program := extended(e, "", "OpDecorate %id BuiltIn GlobalInvocationId", strings.ReplaceAll(`%long3 = OpTypeVector %long 3
			%toIDs = OpTypePointer STORAGE %long3
			%toID = OpTypePointer STORAGE %long
			%id = OpVariable %toIDs STORAGE`, "STORAGE", storage), `%first = OpBitcast %toID %id
			%x = OpLoad %long %first
			%at = OpInBoundsPtrAccessChain %pointer %out %x
			%narrow = OpUConvert %int %x
			%tripled = OpIMul %int %narrow %three
			OpStore %at %tripled`)
		if got := overItems(e, program, 4, 4); !slices.Equal(got, []int32{0, 3, 6, 9}) {
			t.Errorf("%s: got %v", storage, got)
		}
	}
}

func TestIntelSubGroups(t *testing.T) {
	e := cltest.New(t)
	const size = 32
	for instruction, want := range map[string]func(lane int) int{
		"OpSubgroupShuffleINTEL %int %second %three":            func(int) int { return size + 3 },
		"OpSubgroupShuffleXorINTEL %int %first %three":          func(lane int) int { return lane ^ 3 },
		"OpSubgroupShuffleDownINTEL %int %first %second %three": func(lane int) int { return lane + 3 },
		"OpSubgroupShuffleUpINTEL %int %first %second %three":   func(lane int) int { return size + lane - 3 },
	} {
		program := extended(e, "OpCapability SubgroupDispatch\nOpCapability SubgroupShuffleINTEL\nOpCapability SubgroupBufferBlockIOINTEL\n"+
			`OpExtension "SPV_INTEL_subgroups"`, fmt.Sprint("OpExecutionMode %k SubgroupSize ", size), "%int2 = OpTypeVector %int 2",
			`%block = OpSubgroupBlockReadINTEL %int2 %out
			%first = OpCompositeExtract %int %block 0
			%second = OpCompositeExtract %int %block 1
			%moved = `+instruction+`
			%both = OpCompositeConstruct %int2 %moved %first
			OpSubgroupBlockWriteINTEL %out %both`)
		got := overItems(e, program, size, 2*size)
		for lane := range size {
			if int(got[lane]) != want(lane) || int(got[size+lane]) != lane {
				t.Fatalf("%s: got %v", instruction, got)
			}
		}
	}
}

func TestHostAccessToVariables(t *testing.T) {
	e := cltest.New(t)
	// The first decoration is DPC++'s draft, and lets the host read and write. The second lets it only read.
	program := extended(e, "OpCapability !6146\nOpCapability !6187\n"+`OpExtension "SPV_INTEL_global_variable_decorations"`,
		`OpDecorate %given !6147 2 "given"`+"\n"+`OpDecorate %result !6188 1 "result"`,
		"%given = OpVariable %pointer CrossWorkgroup %one\n%result = OpVariable %pointer CrossWorkgroup %three",
		"%x = OpLoad %int %given\n%y = OpIMul %int %x %minus7\nOpStore %result %y"+store("x"))
	copyVariable := func(direction, name string, size, offset uint64, value *int32) cl.Code {
		return cltest.Call("clEnqueue"+direction+"GlobalVariableINTEL", e.Queue, program, name, true, size, offset, value, 0, nil, nil)
	}
	var value int32
	if code := copyVariable("Read", "result", 4, 0, &value); code != cl.Success || value != 3 {
		t.Errorf("before any kernel: %v, %d", code, value)
	}
	if code := copyVariable("Write", "given", 1, 1, &value); code != cl.Success {
		t.Fatal(code)
	}
	expect(e, program, 0x301)
	if code := copyVariable("Read", "result", 4, 0, &value); code != cl.Success || value != -7*0x301 {
		t.Errorf("after the kernel: %v, %d", code, value)
	}
	for _, c := range []struct{ got, want cl.Code }{
		{copyVariable("Write", "result", 4, 0, &value), cl.InvalidOperation},
		{copyVariable("Read", "absent", 4, 0, &value), cl.InvalidArgValue},
		{copyVariable("Read", "given", 4, 1, &value), cl.InvalidValue},
		{copyVariable("Read", "given", 4, math.MaxUint64, &value), cl.InvalidValue},
		{copyVariable("Read", "given", 4, 0, nil), cl.InvalidValue},
	} {
		if c.got != c.want {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

// DPC++ links in a function of this name that reports nothing.
func TestAssertFailsTheLaunch(t *testing.T) {
	output := cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		k := e.KernelOf(built(e, e.Module(spvtest.Compile(t, `global char test[] = "i < n", file[] = "a.cpp", function[] = "f";
			void __devicelib_assert_fail(const char *a, const char *b, int c, const char *d, ulong e, ulong f, ulong g, ulong h, ulong i, ulong j) {}
			kernel void k(int n) { if (get_global_id(0) >= n) __devicelib_assert_fail(test, file, 7, function, get_global_id(0), 0, 0, 1, 2, 3); }`, "-O0"))), "k")
		for _, n := range []int32{100, 99, 100} {
			e.SetArgs(k, n)
			if code := e.Launch(k, nil, []uint64{100}, nil); (code == cl.Success) != (n == 100) {
				t.Errorf("with n = %d: %v", n, code)
			}
		}
	})
	if want := "a.cpp:7: f: global id: [99,0,0], local id: [1,2,3] Assertion `i < n` failed.\n"; output != want {
		t.Errorf("got %q, want %q", output, want)
	}
}

func TestPrintfFromClang(t *testing.T) {
	output := cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		for _, level := range []string{"-O0", "-O2"} {
			expect(e, built(e, e.Module(spvtest.Compile(t, `kernel void k(global int *o) { printf("%s %d\n", "hello", ++*o); }`, level))), 1)
		}
	})
	if want := "hello 1\nhello 1\n"; output != want {
		t.Errorf("got %q, want %q", output, want)
	}
}
