package building

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func TestUntidySourceBuildsInSilence(t *testing.T) {
	alone(t, []string{"HEDDLE_CACHE=off"}, func(e *cltest.Env) {
		// One array holds the pieces, so only their lengths end them.
		text := []byte("\xef\xbb\xbf// caf\xe9\r\n#define ANSWER \\\r\n 42\r\n/* \xff\xfe */" + storing("ANSWER") + " // no newline\x00junk")
		lengths := []uint64{2, 20, uint64(len(text) - 22 - len("junk"))}
		pieces := []*byte{&text[0], &text[2], &text[22]}
		program := cltest.MustCreate(e.T, "clCreateProgramWithSource", e.Context, len(pieces), pieces, lengths)
		expect(e, buildCleanly(e, e.Own("clReleaseProgram", program), ""), 42)
	})
}

func TestOptions(t *testing.T) {
	root := t.TempDir()
	for _, folder := range []string{"a  b", "quoted", "with-g -g"} {
		writeFile(t, filepath.Join(root, folder, "value.h"), "#define VALUE 42\n")
	}
	included := "#include \"value.h\"\n" + storing("VALUE")
	e := cltest.New(t)
	for options, source := range map[string]string{
		`-I "` + root + `/a  b"`:                 included,
		`-I"` + root + `/quoted"`:                included,
		`-I "` + root + `/with-g -g"`:            included,
		`-D FOLDER="` + root + `/quoted"`:        "#define Q(x) #x\n#define S(x) Q(x)\n#include S(FOLDER/value.h)\n" + storing("VALUE"),
		"-D H=<value.h> -I" + root + "/a\\ \\ b": "#include H\n" + storing("VALUE"),
		"-D T={{1,2},{3,42}}":                    "constant int t[2][2] = T;" + storing("t[1][1]"),
		"-D S(x)=#x":                             storing("S(*)[0]"),
		"-D C=F(1)F(2)":                          "#define F(x) +14*x\n" + storing("C"),
		"-cl-nv-verbose -cl-nv-maxrregcount=64":  storing("42") + "\x1a",
		"-w":                                     "#warning unheard\n" + storing("42"),
		"-DA=1 -UA -DA=42":                       storing("A"),
		"-cl-fast-relaxed-math":                  storing("41 + __FAST_RELAXED_MATH__"),
		"-cl-single-precision-constant":          storing("38 + sizeof(1.0)"),
		"-cl-opt-disable -g":                     "inline int f(int x) { return x + 1; }" + storing("f(41)"),
	} {
		expect(e, buildCleanly(e, e.Source(source), options), 42)
	}
	if code, _ := e.TryBuild(e.Source(storing("1")), "-cl-quick"); code != cl.InvalidBuildOptions {
		t.Errorf("an unknown option: %v", code)
	}
}

func TestPointerMismatchIsAWarning(t *testing.T) {
	e := cltest.New(t)
	const source = "kernel void k(global int2 *in) { global int4 *out = in; *out = 42; }"
	for range 2 { // The cache keeps the log too.
		program := e.Build(source, "")
		if log := e.Log(program); !strings.HasPrefix(log, "program.cl:1:47: warning: incompatible pointer types") {
			t.Errorf("the log is %q", log)
		}
		expect(e, program, 42)
	}
	if code, _ := e.TryBuild(e.Source("#warning heard\n"), "-Werror"); code != cl.BuildProgramFailure {
		t.Errorf("a warning under -Werror: %v", code)
	}
}

func TestImageBuiltInsInOpenCLC12(t *testing.T) {
	e := cltest.New(t)
	buildCleanly(e, e.Source(`
		constant sampler_t nearest = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
		kernel void k(read_only image2d_t in, write_only image2d_t out) {
			write_imagef(out, get_image_dim(in) - 1, read_imagef(in, nearest, (int2)0) + read_imagef(in, (int2)0));
		}`), "-cl-std=CL1.2")
}

func TestNamesOfTheCLibraryAreFree(t *testing.T) {
	e := cltest.New(t)
	program := buildCleanly(e, e.Source(`
		global int memcpy = 40;
		float sinf(float x) { return x + 1; }
		kernel void memset(global int *out) {
			int big[300] = {0};
			big[out[0]] = (int)sinf(1);
			out[0] = big[out[1]] + big[out[2]] + memcpy;
		}`), "-cl-std=CL3.0")
	out := cltest.Buffer(e, []int32{7, 7, 8})
	e.Run(e.KernelOf(program, "memset"), []uint64{1}, nil, out)
	if got := cltest.Read[int32](e, out)[0]; got != 42 {
		t.Errorf("got %d", got)
	}
}

func TestNamesOfBuiltInsAreFree(t *testing.T) {
	e := cltest.New(t)
	for _, source := range []string{
		"constant int length = 40; typedef int step; enum { min, max, mix };" + storing("(step)length + mix"),
		"uint popcount(uint x) { return 42; }" + storing("popcount(1u)"),
		"kernel void dot(global float4 *v) { v->x = dot(*v, *v); }" + storing("dot((float2)(2, 8), (float2)(1, 5))"),
		`typedef struct { float2 v; } Pair;
		 float __attribute__((overloadable)) dot(Pair a, Pair b) { return dot(a.v, b.v); }` +
			storing("dot((Pair){(float2)2}, (Pair){(float2)10}) + dot(1.0f, 2.0f)"),
		"float __attribute__((overloadable)) sqrt(float x);" + storing("sqrt(1600.0f) + sqrt((float2)4).x"),
		"int __attribute__((overloadable)) clz(int x) { return 11; }" + storing("clz(1) + clz(1u)"),
	} {
		expect(e, buildCleanly(e, e.Source(source), ""), 42)
	}
}

// The kernel keep leaves a pointer to the table's third element, and k measures it.
func TestAConstantHasOneAddress(t *testing.T) {
	for name, c := range map[string]struct{ declarations, keep, kept string }{
		"initialiser":        {"P global p = table + 2;", "", "p"},
		"through a constant": {"P constant all[] = {table, table + 2}; P constant *global p = all;", "", "p[1]"},
		"store":              {"P global p;", "P own = table; p = own + 2;", "p"},
		"calls":              {"P global p; P third(P t) { return t + 2; } void set(P to) { p = to; }", "set(third(table));", "p"},
		"struct":             {"typedef struct { int n; P p; } S; global S s;", "S own = {1, table + 2}; s = own;", "s.p"},
		"integer":            {"global ulong n;", "n = (ulong)&table[2];", "(P)n"},
	} {
		t.Run(name, func(t *testing.T) {
			e := cltest.New(t)
			for _, space := range []string{"constant", "global const"} {
				program := buildCleanly(e, e.Source(space+" int table[] = {1, 2, 40}; typedef "+space+" int *P;"+c.declarations+
					"kernel void keep() {"+c.keep+"}"+storing("("+c.kept+" - table) + *"+c.kept)), "-cl-std=CL2.0")
				e.Run(e.KernelOf(program, "keep"), []uint64{1}, nil)
				expect(e, program, 42)
			}
		})
	}
}

func TestExtensionPragmas(t *testing.T) {
	e := cltest.New(t)
	var offered string
	for _, name := range []string{"cl_khr_fp64", "cl_khr_byte_addressable_store", "cl_khr_il_program"} {
		offered += "#pragma OPENCL EXTENSION " + name + " : enable\n"
	}
	buildCleanly(e, e.Source(offered), "-Werror")
	for options, want := range map[string]cl.Code{"": cl.Success, "-Werror": cl.BuildProgramFailure} {
		code, log := e.TryBuild(e.Source("#pragma OPENCL EXTENSION made_up : enable\n"), options)
		if code != want || !strings.Contains(log, "'made_up'") {
			t.Errorf("%q: %v\n%s", options, code, log)
		}
	}
}

func TestInlineFunctionsLink(t *testing.T) {
	e := cltest.New(t)
	const header = "inline __attribute__((noinline)) int ten(void) { return 10; }"
	callee := compile(e, header+"inline int shared(void) { return ten() + 22; } extern int shared(void);", "", nil)
	expect(e, link(e, "", callee, compile(e, header+"int shared(void);"+storing("ten() + shared()"), "", nil)), 42)
}

func compile(e *cltest.Env, source, options string, headers map[string]string) cltest.Handle {
	e.T.Helper()
	var programs []cltest.Handle
	var names []*byte
	for name, text := range headers {
		programs, names = append(programs, e.Source(text)), append(names, &[]byte(name + "\x00")[0])
	}
	object := e.Source(source)
	if code := cltest.Call("clCompileProgram", object, 0, nil, options, len(names), programs, names, nil, nil); code != cl.Success {
		e.T.Fatalf("clCompileProgram: %v\n%s", code, e.Log(object))
	}
	return object
}

func link(e *cltest.Env, options string, inputs ...cltest.Handle) cltest.Handle {
	e.T.Helper()
	return e.Own("clReleaseProgram",
		cltest.MustCreate(e.T, "clLinkProgram", e.Context, 0, nil, options, len(inputs), inputs, nil, nil))
}

func TestCompileAndLink(t *testing.T) {
	e := cltest.New(t)
	headers := map[string]string{
		"lib/api.h":    "#pragma once\n#include \"../lib/detail.h\"\nstatic int own(void) { return OWN; }\nint theirs(void);",
		"lib/detail.h": "extern constant int base;",
	}
	caller := compile(e, "#define OWN 2\n#include <lib/api.h>\n#include \"./lib/api.h\"\n"+storing("own() + theirs() + base"), "", headers)
	callee := compile(e, "#define OWN 10\n#include \"lib/api.h\"\nconstant int base = 30;\nint theirs(void) { return own(); }", "", headers)
	expect(e, link(e, "", caller, callee), 42)

	library := fromBinary(e, binaryOf(e, link(e, "-create-library", callee)))
	expect(e, link(e, "", fromBinary(e, binaryOf(e, caller)), library), 42)
}
