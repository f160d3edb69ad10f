package build

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
)

var language = Language{
	Version:    310,
	Extensions: []string{"cl_khr_fp64", "cl_khr_subgroups", "cl_khr_device_uuid"},
	Features: []string{
		"__opencl_c_fp64", "__opencl_c_images", "__opencl_c_subgroups", "__opencl_c_generic_address_space",
		"__opencl_c_program_scope_global_variables", "__opencl_c_pipes",
	},
}

func TestMain(m *testing.M) {
	folder, err := filepath.Abs("../../build/lib/heddle")
	if err == nil {
		err = os.Setenv("HEDDLE_CACHE", "off")
	}
	if err != nil {
		panic(err)
	}
	SetHome(folder)
	m.Run()
}

func mustParse(t testing.TB, text string) Options {
	t.Helper()
	options, err := ParseOptions(text)
	if err != nil {
		t.Fatal(err)
	}
	return options
}

func mustBuild(t testing.TB, source, options string) *Binary {
	t.Helper()
	b, log, err := Build(Input{Source: source}, mustParse(t, options), language)
	if err != nil || log != "" {
		t.Fatalf("%v\n%s", err, log)
	}
	return b
}

func mustCompile(t testing.TB, source string) *Binary {
	t.Helper()
	b, log, err := Compile(Input{Source: source}, Options{}, language)
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return b
}

func TestDescription(t *testing.T) {
	got := mustBuild(t, `
		typedef struct { char c; int4 v; } S;
		global long counter;
		__attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))
		kernel void k(char c, global const int *restrict in, S s, float3 v, local volatile float *scratch,
		              constant char *table, write_only image2d_t image, sampler_t sampler, read_only pipe int p) {
			local int shared[10];
			int own[100];
			shared[c] = own[c];
		}`, "-cl-std=CL3.0").Program
	want := abi.Program{VariableBytes: 8, Kernels: []abi.Kernel{{
		Name: "k",
		Args: []abi.Arg{
			{Name: "c", TypeName: "char", BaseTypeName: "char", Size: 1},
			{Name: "in", TypeName: "int*", BaseTypeName: "int*", Kind: abi.ArgGlobal, Qualifiers: abi.Const | abi.Restrict, Offset: 8, Size: 8},
			{Name: "s", TypeName: "S", BaseTypeName: "S", Offset: 16, Size: 32},
			{Name: "v", TypeName: "float3", BaseTypeName: "float __attribute__((ext_vector_type(3)))", Offset: 48, Size: 16},
			{Name: "scratch", TypeName: "float*", BaseTypeName: "float*", Kind: abi.ArgLocal, Qualifiers: abi.Volatile, Offset: 64, Size: 8},
			{Name: "table", TypeName: "char*", BaseTypeName: "char*", Kind: abi.ArgConstant, Qualifiers: abi.Const, Offset: 72, Size: 8},
			{Name: "image", TypeName: "image2d_t", BaseTypeName: "image2d_t", Kind: abi.ArgImage, Access: abi.AccessWrite, Offset: 80, Size: 8},
			{Name: "sampler", TypeName: "sampler_t", BaseTypeName: "sampler_t", Kind: abi.ArgSampler, Offset: 88, Size: 8},
			{Name: "p", TypeName: "int", BaseTypeName: "int", Kind: abi.ArgPipe, Access: abi.AccessRead, Offset: 96, Size: 8},
		},
		ArgBytes:          104,
		RequiredLocalSize: [3]uint64{4, 2, 1},
		Attributes:        "reqd_work_group_size(4,2,1) vec_type_hint(uint4)",
		LocalBytes:        40,
		PrivateBytes:      400,
		Uses:              abi.UsesGroups,
	}}}
	want.Variables = []abi.NamedVariable{{Name: "counter", Symbol: "__heddle_variable_0", Size: 8, Readable: true, Writable: true}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestUsesFollowCalls(t *testing.T) {
	want := map[string]abi.Uses{
		"plain": 0, "grouped": abi.UsesGroups, "caller": abi.UsesGroups, "printer": abi.UsesPrintf,
		"counter": abi.UsesAtomics, "poller": abi.UsesAtomics | abi.UsesLoops,
	}
	program := mustBuild(t, `
		size_t lane(void) { return get_local_id(0); }
		kernel void plain(global int *a) { a[get_global_id(0)] = get_global_size(0); }
		kernel void grouped(global int *a) { a[lane()] = 1; }
		kernel void caller(global int *a) { grouped(a); }
		kernel void counter(global int *a) { atomic_inc(a); }
		kernel void poller(volatile global int *a) { while (*a) {} }
		kernel void printer(void) { printf("x"); }`, "").Program
	if len(program.Kernels) != len(want) {
		t.Fatalf("%d kernels, want %d", len(program.Kernels), len(want))
	}
	for i, kernel := range program.Kernels {
		if order := []string{"plain", "grouped", "caller", "counter", "poller", "printer"}; kernel.Name != order[i] {
			t.Errorf("kernel %d is %s, want %s", i, kernel.Name, order[i])
		}
		if kernel.Uses != want[kernel.Name] || !kernel.UniformGroups {
			t.Errorf("%s: uses %b, want %b; uniform groups %t", kernel.Name, kernel.Uses, want[kernel.Name], kernel.UniformGroups)
		}
	}
}

func TestErrorsNameTheirPlace(t *testing.T) {
	for source, want := range map[string]string{
		"kernel void k() {\n  int x = ;\n}":                           "program.cl:2:11: error: expected expression",
		"void f(void);\nkernel void k() {\n  f();\n}":                 "program.cl:3:3: error: undefined function 'f'",
		"extern constant int c;\nkernel void k(int x) {\n  x = c;\n}": "program.cl:3:7: error: undefined variable 'c'",
		"#include \"absent.h\"":                                       "program.cl:1:10: fatal error: 'absent.h' file not found",
		"#include \"/dev/zero\"":                                      "program.cl:1:10: fatal error: cannot open file '/dev/zero'",
		"kernel void k() { __asm__(\"nop\"); }":                       "program.cl:1:19: error: inline assembly",
	} {
		_, log, err := Build(Input{Source: source}, Options{}, language)
		if !errors.Is(err, ErrFailed) || !strings.HasPrefix(log, want) {
			t.Errorf("%q: %v\n%s\nwant %s", source, err, log, want)
		}
	}
}

func TestLanguageVersions(t *testing.T) {
	for standard, condition := range map[string]string{
		"":                  "__OPENCL_C_VERSION__ == 120 && !defined __opencl_c_pipes",
		"-cl-std=CL1.0":     "__OPENCL_C_VERSION__ == 100",
		"-cl-std=CL1.1":     "__OPENCL_C_VERSION__ == 110",
		"-cl-std=CL2.0":     "__OPENCL_C_VERSION__ == 200",
		"-cl-std=CL3.0":     "__OPENCL_C_VERSION__ == 300 && __opencl_c_pipes && !defined __opencl_c_device_enqueue",
		"-cl-std=CL3.1":     "__OPENCL_C_VERSION__ == 310 && CL_VERSION_3_1 == 310",
		"-cl-std=CLC++":     "__OPENCL_CPP_VERSION__ == 100",
		"-cl-std=CLC++2021": "__OPENCL_CPP_VERSION__ == 202100",
	} {
		mustBuild(t, `
			#pragma OPENCL EXTENSION cl_khr_fp64 : enable
			#pragma OPENCL EXTENSION cl_khr_subgroups : enable
			#pragma OPENCL EXTENSION cl_khr_device_uuid : enable
			#if !(`+condition+`) || __OPENCL_VERSION__ != 310 || !cl_khr_device_uuid || defined cl_khr_fp16
			#error wrong macros
			#endif
			kernel void k(global double *a) { a[get_global_id(0)] = 1; }`, standard+" -Werror")
	}
}

func TestExecutableDropsWhatNoKernelReaches(t *testing.T) {
	source := "void absent(void);\nconstant int never_read = 1;\nvoid never_called(void) { absent(); }\n" + smallSource
	linked, _, err := Link([]*Binary{mustCompile(t, source)}, LinkOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range []*Binary{linked, mustBuild(t, source, "")} {
		if strings.Contains(string(b.Encode()), "never_") {
			t.Error("the binary holds an unused symbol")
		}
	}
}

func TestLink(t *testing.T) {
	caller := mustCompile(t, "int f(int);\nkernel void k(global int *a) { *a = f(*a); }")
	callee := mustCompile(t, "int f(int x) { return x; }")
	library, _, err := Link([]*Binary{callee}, LinkOptions{Library: true})
	if err != nil || library.Kind != Library {
		t.Fatalf("library: %v", err)
	}
	if b, log, err := Link([]*Binary{caller, library}, LinkOptions{}); err != nil || len(b.Program.Kernels) != 1 {
		t.Errorf("executable: %v\n%s", err, log)
	}
	for want, inputs := range map[string][]*Binary{
		"error: undefined function 'f', in 'k'": {caller},
		"'f': symbol multiply defined":          {caller, callee, library},
		"the call of 'f' does not match":        {caller, mustCompile(t, "float f(float x) { return x; }")},
	} {
		if _, log, err := Link(inputs, LinkOptions{}); !errors.Is(err, ErrFailed) || !strings.Contains(log, want) {
			t.Errorf("%v\n%s\nwant %s", err, log, want)
		}
	}
}
