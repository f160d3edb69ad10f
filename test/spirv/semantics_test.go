package spirv_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/spv"
	"github.com/heddle-cl/heddle/internal/spv/spvtest"
	"github.com/heddle-cl/heddle/test/cltest"
)

// These tests are of modules that clang does not write.

func assembled(e *cltest.Env, text string) cltest.Handle {
	e.T.Helper()
	return e.Module(spvtest.Assemble(e.T, "1.4", text))
}

func module(e *cltest.Env, decorations, declarations, body string) cltest.Handle {
	e.T.Helper()
	return built(e, e.Module(spvtest.Assemble(e.T, "1.3", spvtest.Kernel(decorations, declarations, body))))
}

func linked(e *cltest.Env, objects ...cltest.Handle) cltest.Handle {
	e.T.Helper()
	for _, object := range objects {
		cltest.Must(e.T, "clCompileProgram", object, 0, nil, nil, 0, nil, nil, nil, nil)
	}
	return e.Own("clReleaseProgram", cltest.MustCreate(e.T, "clLinkProgram", e.Context, 0, nil, nil, len(objects), objects, nil, nil))
}

const (
	binarySignature = "%binary = OpTypeFunction %int %int %int\n"
	ownHead         = "%own = OpFunction %int None %binary\n%a = OpFunctionParameter %int\n%b = OpFunctionParameter %int\n"
	ownSum          = binarySignature + ownHead + "%start = OpLabel\n%sum = OpIAdd %int %a %b\nOpReturnValue %sum\nOpFunctionEnd\n"
	maxAndOwn       = "%max = OpExtInst %int %std s_max %three %one\n%called = OpFunctionCall %int %own %three %one\n"
)

func TestOwnSymbolsDoNotReplaceInstructions(t *testing.T) {
	e := cltest.New(t)
	body := maxAndOwn + store("max", "called")
	expect(e, module(e, `OpDecorate %own LinkageAttributes "_Z3maxii" Export`, ownSum, body), 3, 4)

	expect(e, module(e, `OpDecorate %variable LinkageAttributes "_Z3maxii" Export`, "%variable = OpVariable %pointer CrossWorkgroup %minus7",
		"%max = OpExtInst %int %std s_max %three %one\n%read = OpLoad %int %variable"+store("max", "read")), 3, -7)

	// An import is another module's function if there is one, and the built-in otherwise.
	importer := spvtest.Assemble(t, "1.0", spvtest.Kernel(`OpDecorate %own LinkageAttributes "_Z3maxii" Import`,
		binarySignature+ownHead+"OpFunctionEnd", body))
	expect(e, built(e, e.Module(importer)), 3, 3)
	expect(e, linked(e, e.Module(importer), e.Source(`int sum(int a, int b) __asm__("_Z3maxii"); int sum(int a, int b) { return a + b; }`)), 3, 4)

	// The symbols of these two are not mangled.
	expect(e, built(e, assembled(e, "OpCapability GenericPointer\n"+spvtest.Kernel(`OpDecorate %own LinkageAttributes "__to_global" Export`,
		"%generic = OpTypePointer Generic %int\n"+ownSum, `%wide = OpPtrCastToGeneric %generic %out
		%narrow = OpGenericCastToPtrExplicit %pointer %wide CrossWorkgroup
		%called = OpFunctionCall %int %own %three %one
		OpStore %narrow %called`))), 4)
	expect(e, module(e, `OpDecorate %own LinkageAttributes "printf" Export`, `%constant = OpTypePointer UniformConstant %char
		%empty = OpVariable %constant UniformConstant
		`+ownSum, "%status = OpExtInst %int %std printf %empty\n%called = OpFunctionCall %int %own %three %one"+store("status", "called")), 0, 4)

	kernelNamedMax := strings.Replace(spvtest.Kernel("", ownSum, body), `"k"`, `"_Z3maxii"`, 1)
	if code, log := e.TryBuild(assembled(e, kernelNamedMax), ""); code != cl.BuildProgramFailure || !strings.Contains(log, "has the symbol of a built-in") {
		t.Errorf("a kernel named like a built-in: %v\n%s", code, log)
	}
}

// Each case leaves %flags pointing at (false, true, false, true), in its storage class.
func TestPointersIntoBooleanVectors(t *testing.T) {
	const declarations = `%%bool4 = OpTypeVector %%bool 4
		%%rows = OpTypeArray %%bool4 %%three
		%%record = OpTypeStruct %%bool %%rows %%bool
		%%yes = OpConstantTrue %%bool
		%%no = OpConstantFalse %%bool
		%%odd = OpConstantComposite %%bool4 %%no %%yes %%no %%yes
		%%none = OpConstantNull %%bool4
		%%table = OpConstantComposite %%rows %%none %%odd %%none
		%%whole = OpConstantComposite %%record %%yes %%table %%yes
		%%blank = OpConstantNull %%record
		%%zeros = OpConstantNull %%int4
		%%ones = OpConstantComposite %%int4 %%one %%one %%one %%one
		%%toBool = OpTypePointer %[1]s %%bool
		%%toVector = OpTypePointer %[1]s %%bool4
		%%toRecord = OpTypePointer %[1]s %%record
		`
	// This reads the element that %out names, sets element 0, and reads the whole vector.
	use := `
		%index = OpLoad %int %out
		%next = OpIAdd %int %index %three
		%last = OpAccessChain %toBool %flags %next
		%flag = OpLoad %bool %last
		%read = OpSelect %int %flag %three %minus7
		%first = OpAccessChain %toBool %flags %index
		OpStore %first %yes
		%vector = OpLoad %bool4 %flags
		%numbers = OpSelect %int4 %vector %ones %zeros
		%x = OpCompositeExtract %int %numbers 0
		%y = OpCompositeExtract %int %numbers 1
		%z = OpCompositeExtract %int %numbers 2` + store("read", "x", "y", "z")
	const inRecord = "\n%flags = OpAccessChain %toVector %variable %one %one"
	for name, c := range map[string]struct{ storage, global, body string }{
		"stored":      {"Function", "", "%flags = OpVariable %toVector Function\nOpStore %flags %odd"},
		"initialised": {"Function", "", "%variable = OpVariable %toRecord Function %whole" + inRecord},
		"inserted": {"Function", "", `%variable = OpVariable %toRecord Function
			%half = OpCompositeInsert %record %yes %blank 1 1 1
			%bit = OpCompositeExtract %bool %half 1 1 1
			%full = OpCompositeInsert %record %bit %half 1 1 3
			OpStore %variable %full` + inRecord},
		"global": {"CrossWorkgroup", "%variable = OpVariable %toRecord CrossWorkgroup %whole", inRecord},
		"local":  {"Workgroup", "%flags = OpVariable %toVector Workgroup", "OpStore %flags %odd"},
	} {
		t.Run(name, func(t *testing.T) {
			e := cltest.New(t)
			expect(e, module(e, "", fmt.Sprintf(declarations, c.storage)+c.global, c.body+use), 3, 1, 1, 0)
		})
	}
}

func TestEitherBranchOnAnUndefinedValueRuns(t *testing.T) {
	e := cltest.New(t)
	expect(e, module(e, "", "%any = OpUndef %bool", `%old = OpLoad %int %out
		%fresh = OpIEqual %bool %old %zero
		OpBranchConditional %fresh %choice %end
		%choice = OpLabel
		OpBranchConditional %any %left %right
		%left = OpLabel
		%a = OpAtomicIAdd %int %out %one %zero %three
		OpReturn
		%right = OpLabel
		OpStore %out %three
		OpReturn
		%end = OpLabel
		OpStore %out %minus7`), 3)
}

// A decoration gives only a least alignment, and a variable needs none.
func TestVariablesHaveTheirTypesAlignment(t *testing.T) {
	e := cltest.New(t)
	for _, storage := range []string{"CrossWorkgroup", "Workgroup"} {
		program := module(e, "OpDecorate %a Alignment 1\nOpDecorate %b Alignment 1", strings.ReplaceAll(`%toChar = OpTypePointer STORAGE %char
			%toVector = OpTypePointer STORAGE %int4
			%mask = OpConstant %int 15
			%byte = OpVariable %toChar STORAGE
			%a = OpVariable %toVector STORAGE
			%other = OpVariable %toChar STORAGE
			%b = OpVariable %toVector STORAGE
			%third = OpVariable %toChar STORAGE
			%c = OpVariable %toVector STORAGE`, "STORAGE", storage), `%r0 = OpLoad %char %byte Volatile
			%pa = OpConvertPtrToU %int %a
			%r1 = OpLoad %char %other Volatile
			%pb = OpConvertPtrToU %int %b
			%r2 = OpLoad %char %third Volatile
			%pc = OpConvertPtrToU %int %c
			%ab = OpBitwiseOr %int %pa %pb
			%abc = OpBitwiseOr %int %ab %pc
			%low = OpBitwiseAnd %int %abc %mask`+store("low"))
		expect(e, program, 0)
	}
}

// Each work-group reads both variables through a function, then spoils them for the next.
func TestWorkgroupVariablesStartWithTheirInitialisers(t *testing.T) {
	e := cltest.New(t)
	k := e.KernelOf(module(e, "", `%local = OpTypePointer Workgroup %int
		%localVector = OpTypePointer Workgroup %int4
		%null = OpConstantNull %int4
		%two = OpConstant %int 2
		%fence = OpConstant %int 0x110
		%number = OpVariable %local Workgroup %three
		%vector = OpVariable %localVector Workgroup %null
		%unused = OpVariable %localVector Workgroup %null
		%reader = OpTypeFunction %int
		%read = OpFunction %int None %reader
		%start = OpLabel
		%element = OpAccessChain %local %vector %one
		%a = OpLoad %int %number
		%b = OpLoad %int %element
		OpControlBarrier %two %two %fence
		OpStore %number %minus7 Volatile
		OpStore %element %minus7 Volatile
		%sum = OpIAdd %int %a %b
		OpReturnValue %sum
		OpFunctionEnd`, "%found = OpFunctionCall %int %read\n%old = OpAtomicIAdd %int %out %one %zero %found"), "k")
	out := cltest.Zeros[int32](e, 1)
	e.Run(k, []uint64{40 * 50}, []uint64{40}, out)
	if got := cltest.Read[int32](e, out)[0]; got != 3*40*50 {
		t.Errorf("the sum is %d, want %d", got, 3*40*50)
	}
	if size := cltest.Info[uint64](t, "clGetKernelWorkGroupInfo", k, e.Device, cl.KernelLocalMemSize); size > 32 {
		t.Errorf("the kernel takes %d bytes of local memory, which includes a variable that it does not use", size)
	}
}

func TestStructArgumentKeepsItsAlignment(t *testing.T) {
	e := cltest.New(t)
	k := e.KernelOf(built(e, e.Module(spvtest.Compile(t, `struct __attribute__((aligned(64))) wide { int a[16]; };
		kernel void k(global int *out, struct wide w) { out[0] = w.a[out[0] + 5]; out[1] = *(volatile size_t *)&(size_t){(size_t)&w} % 64; }`, "-O2"))), "k")
	out := cltest.Zeros[int32](e, 2)
	e.Run(k, []uint64{1}, nil, out, [16]int32{5: 7})
	if got := cltest.Read[int32](e, out); !slices.Equal(got, []int32{7, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestDeviceAcceptsExactlyTheCapabilitiesThatItReports(t *testing.T) {
	for _, doubles := range []string{"on", "off"} {
		t.Run("doubles "+doubles, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_FP64=" + doubles}, func(t *testing.T) {
				e := cltest.New(t)
				reported := cltest.InfoSlice[spv.Capability](t, "clGetDeviceInfo", e.Device, cl.DeviceSPIRVCapabilities)
				halfAtomics := cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceHalfFPAtomicCapabilitiesEXT)
				for _, c := range []struct {
					capability spv.Capability
					extension  string
					offered    bool
				}{
					{spv.CapabilityFloat64, "", doubles == "on"},
					{spv.CapabilityDeviceEnqueue, "", cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceDeviceEnqueueCapabilities) != 0},
					{spv.CapabilityAtomicFloat16AddEXT, "SPV_EXT_shader_atomic_float16_add", halfAtomics&cl.FPAtomicAdd != 0},
					{spv.CapabilityGroupUniformArithmeticKHR, "SPV_KHR_uniform_group_instructions", e.Supports("cl_khr_work_group_uniform_arithmetic")},
				} {
					text := fmt.Sprintf("OpCapability Addresses\nOpCapability Kernel\nOpCapability Linkage\nOpCapability %v\n", c.capability)
					if c.extension != "" {
						text += fmt.Sprintf("OpExtension %q\n", c.extension)
					}
					code, log := e.TryBuild(assembled(e, text+"OpMemoryModel Physical64 OpenCL"), "")
					refused := code == cl.BuildProgramFailure && strings.Contains(log, "capability "+c.capability.String())
					if slices.Contains(reported, c.capability) != c.offered || c.offered && code != cl.Success || !c.offered && !refused {
						t.Errorf("%v: offered %t, reported among %v, and the build gives %v\n%s", c.capability, c.offered, reported, code, log)
					}
				}
			})
		})
	}
}
