package spirv

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/compiler/library"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/spv"
	"github.com/heddle-cl/heddle/internal/spv/spvtest"
)

func assembleFile(t testing.TB, path string) []byte {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return spvtest.Assemble(t, "1.4", string(text))
}

// The module uses images, pipes, queues and sub-groups, whose functions are found by mangled names.
func TestOpaqueTypesReachTheirBuiltIns(t *testing.T) {
	builtIns, err := library.Open("../../../../build/lib/heddle/" + library.FileName)
	if err != nil {
		t.Fatal(err)
	}
	text, err := Translate(assembleFile(t, "testdata/opaque.spvasm"), Options{Support: spv.FullSupport()})
	if err != nil {
		t.Fatal(err)
	}
	context := llvm.NewContext()
	defer context.Dispose()
	m, err := context.ParseText(text)
	if err == nil {
		err = m.Verify()
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	for _, f := range m.Functions() {
		if name := strings.TrimPrefix(f.Name(), BuiltInPrefix); f.IsDeclaration() && f.IntrinsicName() == "" && name != "__translate_sampler_initializer" && !builtIns.Has(name) {
			t.Errorf("the library lacks %s", name)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	plain := spvtest.Kernel("", "", "")
	doubling := "%t0 = OpTypeArray %int %one\n%c0 = OpConstantComposite %t0 %one\n%two = OpConstant %int 2\n"
	for i := 1; i < 40; i++ {
		doubling += fmt.Sprintf("%%t%d = OpTypeArray %%t%d %%two\n%%c%[1]d = OpConstantComposite %%t%[1]d %%c%[2]d %%c%[2]d\n", i, i-1)
	}
	for reason, text := range map[string]string{
		"Physical64":                 strings.Replace(plain, "Physical64", "Physical32", 1),
		"capability Shader ":         "OpCapability Shader\n" + plain,
		`extension "SPV_KHR_16bit`:   strings.Replace(plain, "%std", "OpExtension \"SPV_KHR_16bit_storage\"\n%std", 1),
		`set "GLSL.std.450"`:         strings.Replace(plain, "OpenCL.std", "GLSL.std.450", 1),
		"has not been defined":       spvtest.Kernel("", "", "OpStore %out %missing"),
		"0 is not a work-group":      spvtest.Kernel("OpExecutionMode %k LocalSize 0 1 1", "", ""),
		"the rounding mode RTZ":      spvtest.Kernel("OpDecorate %sum FPRoundingMode RTZ", "%x = OpConstant %float 1", "%sum = OpFAdd %float %x %x"),
		"a constant cannot saturate": spvtest.Kernel("OpDecorate %c SaturatedConversion", "%c = OpSpecConstantOp %char SConvert %minus7", ""),
		"expands to more than 256 ":  spvtest.Kernel("", doubling, ""),
	} {
		if _, err := Translate(spvtest.Assemble(t, "1.2", text), Options{Support: spv.FullSupport()}); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

// SubgroupDispatch implies DeviceEnqueue, which the device may lack.
func TestImplicitCapabilityIsRefusedAtItsInstruction(t *testing.T) {
	il := spvtest.Assemble(t, "1.1", "OpCapability SubgroupDispatch\n"+spvtest.Kernel("", "%queue = OpTypeQueue", "%q = OpGetDefaultQueue %queue"))
	support := spv.SupportOf(func(name string) bool { return name != "__opencl_c_device_enqueue" })
	if _, err := Translate(il, Options{Support: support}); err == nil || !strings.Contains(err.Error(), "capability DeviceEnqueue (OpTypeQueue") {
		t.Errorf("got %v", err)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	il := spvtest.Assemble(t, "1.0", spvtest.Kernel("", "", "OpStore %out %one"))
	entryPoint := strings.Index(string(il), "k\x00\x00\x00") // a module that ends earlier is valid, and empty
	for size := entryPoint; size < len(il); size++ {
		if _, err := Translate(il[:size], Options{Support: spv.FullSupport()}); err == nil {
			t.Errorf("%d of %d bytes were accepted", size, len(il))
		}
	}
}

func TestMisplacedMergeInstructionsAreAccepted(t *testing.T) {
	body := "OpSelectionMerge %end None\nOpStore %out %one\nOpBranch %end\n%end = OpLabel"
	if _, err := Translate(spvtest.Assemble(t, "1.0", spvtest.Kernel("", "", body)), Options{Support: spv.FullSupport()}); err != nil {
		t.Error(err)
	}
}

func TestHalfConstantsRoundToNearestEven(t *testing.T) {
	for bits := range uint64(halfInfinity) {
		here, next := literal(halfType, bits).float(), literal(halfType, bits+1).float()
		if math.IsInf(next, 0) {
			next = 65536
		}
		if got := floatLiteral(halfType, -here).bits; got != bits|halfSign {
			t.Fatalf("%#x came back as %#x", bits|halfSign, got)
		}
		if got := floatLiteral(halfType, (here+next)/2).bits; got != bits+bits&1 {
			t.Fatalf("the tie above %#x went to %#x", bits, got)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	source, err := os.ReadFile("../../../../test/spirv/testdata/kernels.cl")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(spvtest.Compile(f, string(source), "-O2"))
	f.Add(spvtest.Compile(f, "kernel void k(global int *o) { printf(\"%d\", o[get_global_id(0)]); }", "-O0 -g"))
	f.Add(assembleFile(f, "testdata/opaque.spvasm"))
	f.Add(spvtest.Assemble(f, "1.1", spvtest.Kernel("OpDecorate %n SpecId 1", `%n = OpSpecConstant %int 2
		%v = OpSpecConstantComposite %int4 %n %one %three %n
		%w = OpSpecConstantOp %int4 SMod %v %v
		%x = OpSpecConstantOp %int4 CompositeInsert %one %w 1
		%y = OpSpecConstantOp %float Bitcast %n`, "OpStore %out %n")))
	f.Fuzz(func(t *testing.T, il []byte) {
		module, err := spv.Parse(il)
		if err != nil {
			return
		}
		module.SpecConstants()
		text, err := translate(module, Options{Support: spv.FullSupport(), Constants: map[uint32]uint64{1: 5}})
		if (err == nil) == (text == "") {
			t.Errorf("%d bytes of text came with the error %v", len(text), err)
		}
		// What the translator leaves unchecked, LLVM must refuse with a reason rather than crash on.
		context := llvm.NewContext()
		defer context.Dispose()
		m, err := context.ParseText(text)
		if err == nil {
			err = m.Verify()
		}
		if err != nil && err.Error() == "" {
			t.Error("an error has no reason")
		}
	})
}
