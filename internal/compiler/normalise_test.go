package compiler

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

var testCompiler = New("../../build/lib/heddle")

// executableJob builds source as OpenCL C 2.0, and returns a job on the result.
func executableJob(t *testing.T, source string) *job {
	t.Helper()
	built, release := testCompiler.Serve(&protocol.Request{Compile: &protocol.Compile{
		Input:      protocol.Input{Source: source},
		Options:    protocol.Options{Standard: "CL2.0"},
		Language:   protocol.Language{Version: 310, Features: []string{"__opencl_c_images"}},
		Executable: true,
	}})
	release()
	if built.Failed {
		t.Fatal(built.Log)
	}
	builtIns, _ := testCompiler.library()
	j := &job{Request: &protocol.Request{Modules: [][]byte{built.Bitcode}}, context: llvm.NewContext(), library: builtIns}
	t.Cleanup(j.context.Dispose)
	return j
}

func checkText(t *testing.T, m llvm.Module, wanted, unwanted []string) {
	t.Helper()
	if err := m.Verify(); err != nil {
		t.Fatal(err)
	}
	text := m.String()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			t.Errorf("the module lacks %q", part)
		}
	}
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("the module holds %q", part)
		}
	}
	if t.Failed() {
		t.Log(text)
	}
}

const twoKernels = `
global int counter = 7;
global int *global where = &counter;
constant int table[2] = {11, 13};
constant int others_table[2] = {17, 19};
constant sampler_t linear = CLK_FILTER_LINEAR;
__attribute__((noinline)) float sinf(float x) { return x; }
void take(read_only image2d_t image, sampler_t sampler) {}
kernel void first(global float *out, read_only image2d_t image) {
	take(image, linear);
	out[get_global_id(0)] = sinf(*where + table[counter]);
}
kernel void second(global int *out) { *out = others_table[*out]; }
`

func TestKernelModuleHoldsOneNormalisedKernel(t *testing.T) {
	j := executableJob(t, twoKernels)
	j.Generate = &abi.Generate{Kernel: abi.Kernel{Name: "first", Args: []abi.Arg{{Kind: abi.ArgGlobal}, {Kind: abi.ArgImage}}}}
	m, _, err := j.kernelModule()
	if err != nil {
		t.Fatal(err)
	}
	checkText(t, m,
		[]string{"void @first(", "@table", "@__heddle_variable_0 = external addrspace(1) global i32", "@__heddle_global_id_x", "i64 32)"},
		[]string{"second", "others_table", "spir_func", "spir_kernel", "target(", "noinline", "@sinf(", "!dbg", samplerLiteral})
}

func TestVariablesModuleHoldsNoCode(t *testing.T) {
	m, err := executableJob(t, twoKernels).variablesModule()
	if err != nil {
		t.Fatal(err)
	}
	checkText(t, m, []string{"global i32 7", "global ptr addrspace(1) @__heddle_variable_0"}, []string{"define", "table"})
}
