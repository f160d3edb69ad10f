package tool

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/internal/spv/spvtest"
	"github.com/heddle-cl/heddle/test/cltest"
)

// The launches wait for a user event on an out-of-order queue, so they are saved long after their calls.
const captured = `import numpy as np, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
program = cl.Program(context, """#include "sub/step.h"
kernel void add(global uchar *p, global uchar *same, global int *none, local int *l, uchar n) {
    size_t i = get_global_id(0);
    p[i] = same[i] + STEP * n + (none != 0);
}
kernel void overlap(global uchar *whole, global uchar *part) {}
""").build(["-I", '"my headers"', "-DONE=1"])
data = np.frombuffer(b"aaaa", np.uint8).copy()
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
event = start = cl.UserEvent(context)
add = program.add
for n in 1, 2, 3:
    event = add(queue, (2,), (1,), buffer, buffer, None, cl.LocalMemory(8), np.uint8(n), global_offset=(1,), wait_for=[event])
start.set_status(cl.command_execution_status.COMPLETE)
cl.enqueue_copy(queue, data, buffer, wait_for=[event])
program.overlap(queue, (1,), None, buffer, buffer.get_sub_region(0, 2)).wait()
print(data.tobytes().decode())
`

func TestCapturedLaunchesReplayElsewhere(t *testing.T) {
	s := newShell(t)
	s.write("my headers/sub/step.h", `#include "inner.h"`)
	s.write("my headers/sub/inner.h", "#define STEP ONE")
	stdout, stderr, status := s.try(tool, "capture", "-o", "my cases", "--launches", "1, 3", "/usr/bin/python3", "-c", captured)
	if status != 0 || stdout != "agga\n" {
		t.Fatalf("status %d:\n%s%s", status, stdout, stderr)
	}
	expectLines(t, stderr, "overlap is not captured: argument 'part' shares a part", "launches saved in my cases: 2")
	cases := filepath.Join(s.folder, "my cases")
	if got := capture.List(cases); !slices.Equal(got, []string{"python3/add/case.json", "python3/add@3/case.json"}) {
		t.Fatalf("saved %v", got)
	}
	for file, want := range map[string]string{"add/0.in": "aaaa", "add/0.out": "abba", "add@3/0.in": "adda", "add@3/0.out": "agga"} {
		if got := s.read("my cases/python3/" + file); got != want {
			t.Errorf("%s holds %q, want %q", file, got, want)
		}
	}
	saved, err := capture.ReadCase(filepath.Join(cases, "python3/add", capture.CaseFile))
	if err != nil || !slices.Equal(saved.Launches[0].Local, []int{1}) { // The CPU chooses another.
		t.Errorf("got %+v, %v", saved, err)
	}
	s.folder = t.TempDir() // The original headers are out of reach.
	s.replay(cases, 2)
}

// replay wants both tools to find a folder's cases right.
func (s *shell) replay(cases string, count int) {
	s.t.Helper()
	if table := s.run(bench, "-r", "heddle", "--check", "--cases", cases); strings.Count(table, " ok\n") != count {
		s.t.Error(table)
	}
	if report := s.run(tool, "run", cases); strings.Count(report, ": agrees on Heddle") != count {
		s.t.Error(report)
	}
}

const prologue = `import numpy as np, pyopencl as cl, sys
context = cl.create_some_context(False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
out = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(4, np.int32))
`

const withTypedefs = prologue + `program = cl.Program(context, """
typedef float DATA_TYPE; typedef double float64; typedef float4 point; typedef unsigned count; typedef struct { int a; } floats;
kernel void typed(global DATA_TYPE *a, global const float64 *b, global point *c, constant count *d, global floats *e, global DATA_TYPE (*f)[4], global half *g) { *a = 1; }
kernel void bare() {}
kernel void null(global int *none, int n) {}""").build()
program.bare(queue, (1,), None)
program.null(queue, (1,), None, None, np.int32(1))
program.typed(queue, (1,), None, *(cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(2)) for _ in range(7))).wait()
`

func TestCasesHaveResultsOfTheTypesBehindTypedefs(t *testing.T) {
	s := newShell(t)
	_, stderr, _ := s.try(tool, "capture", "/usr/bin/python3", "-c", withTypedefs)
	expectLines(t, stderr, "bare is not captured: it has no buffer", "null is not captured: it has no buffer", "launches saved in cases: 1")
	saved, err := capture.ReadCase(filepath.Join(s.folder, "cases/python3/typed", capture.CaseFile))
	if err != nil {
		t.Fatal(err)
	}
	var types []string
	for _, buffer := range saved.Buffers {
		types = append(types, buffer.Type)
	}
	if want := []string{"float", "double", "float", "int", "uchar", "float", "ushort"}; !slices.Equal(types, want) {
		t.Errorf("the buffers are compared as %v, want %v", types, want)
	}
	s.replay("cases", 1)
}

func TestALaunchThatFailsIsNamed(t *testing.T) {
	s := newShell(t)
	_, stderr, _ := s.try(tool, "capture", "/usr/bin/python3", "-c", prologue+`
cl.Program(context, "kernel void wild(global int *p, long far) { p[far] = 1; }").build().wild(queue, (1,), None, out, np.int64(1 << 45)).wait()`)
	expectLines(t, stderr, "wild is not captured: it has failed", "launches saved in cases: 0")
}

// The input's rows have gaps, and each kind of image gets a pixel in its last row or layer.
const withImages = prologue + `program = cl.Program(context, """
kernel void shrink(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, s, convert_float2(at) * 0.75f + 0.25f));
}
kernel void kinds(write_only image1d_t a, write_only image1d_array_t b, write_only image2d_array_t c, write_only image3d_t d, write_only image1d_buffer_t e) {
    write_imageui(a, 3, 1); write_imageui(b, (int2)(3, 0), 2); write_imageui(c, (int4)(3, 2, 1, 0), 3); write_imageui(d, (int4)(3, 2, 1, 0), 4); write_imageui(e, 3, 5);
}""").build()
flags, kind = cl.mem_flags, cl.mem_object_type
real, whole = (cl.ImageFormat(cl.channel_order.R, t) for t in (cl.channel_type.FLOAT, cl.channel_type.UNSIGNED_INT8))
rows = np.float32([[1, 2, -1, -1], [3, 4, -1, -1]])
source = cl.Image(context, flags.USE_HOST_PTR, real, shape=(2, 2), pitches=(16,), hostbuf=rows)
sampler = cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
program.shrink(queue, (2, 2), None, source, sampler, cl.Image(context, flags.COPY_HOST_PTR, real, shape=(2, 2), hostbuf=np.zeros(4, np.float32)))
def image(shape, **more):
    return cl.Image(context, flags.COPY_HOST_PTR, whole, shape=shape, hostbuf=np.zeros(99, np.uint8), **more)
program.kinds(queue, (1,), None, image((4,)), image((4, 1), is_array=True), image((4, 3, 2), is_array=True), image((4, 3, 2)),
    cl.Image(context, flags.READ_WRITE, whole, shape=(4,), buffer=out)).wait()
`

func TestImagesAndSamplersAreCaptured(t *testing.T) {
	s := newShell(t)
	_, stderr, _ := s.try(tool, "capture", "/usr/bin/python3", "-c", withImages)
	expectLines(t, stderr, "launches saved in cases: 2")
	floats := func(values ...float32) string {
		encoded, _ := binary.Append(nil, binary.LittleEndian, values)
		return string(encoded)
	}
	last := func(pixels int, value byte) string { return string(append(make([]byte, pixels-1), value)) }
	for file, want := range map[string]string{
		"shrink/0.in": floats(1, 2, 3, 4), "shrink/1.out": floats(1, 1.5, 2, 2.5),
		"kinds/0.out": last(4, 1), "kinds/1.out": last(4, 2), "kinds/2.out": last(24, 3), "kinds/3.out": last(24, 4), "kinds/4.out": last(4, 5),
	} {
		if got := s.read("cases/python3/" + file); got != want {
			t.Errorf("%s holds %q, want %q", file, got, want)
		}
	}
	s.replay("cases", 2)

	const file = "cases/python3/shrink/case.json"
	saved := s.read(file)
	s.write(file, strings.Replace(saved, "CL_ADDRESS_REPEAT", "CL_ADDRESS_CLAMP_TO_EDGE", 1))
	report, _, status := s.try(tool, "run", "cases/python3")
	expectLines(t, report, `kinds: agrees`, `shrink: differs on .*\n  buffer 1 \(out\): 3 of 4 values\n +float 0 of pixel \(1, 0\) +is 2 +and should be 1.5$`)
	if status != 1 {
		t.Errorf("status %d", status)
	}
	for _, c := range [][3]string{
		{"CL_ADDRESS_REPEAT", "wrap", `argument 1: "wrap" is not a name such as CL_ADDRESS_NONE`},
		{`"2d"`, `"4d"`, `unknown kind of image "4d"`},
		{`"2d"`, `"3d"`, "has 3 numbers, not 2"},
		{`"CL_R"`, `"CL_RG"`, "0.in has 16 bytes, and the image 32"},
		{`"shrink"`, `"grow"`, "launch of grow: clCreateKernel: CL_INVALID_KERNEL_NAME"},
		{`"buffers"`, `"options": "-Dat=+", "buffers"`, "error: "},
	} {
		s.write(file, strings.Replace(saved, c[0], c[1], 1))
		s.refuse(c[2], "run", file)
	}
}

// It runs a module with a specialisation constant, and a program that is linked from two sources.
const linked = prologue + `import ctypes, struct
module = cl.Program(context, open("k.spv", "rb").read())._get_prg()
library = ctypes.CDLL("libOpenCL.so.1")
assert library.clSetProgramSpecializationConstant(ctypes.c_void_p(module.int_ptr), 7, ctypes.c_size_t(4), struct.pack("i", 42)) == 0
module._build(b"", None)
cl.Kernel(module, "k")(queue, (1,), None, out).wait()
header = cl.Program(context, "#define TEN 10")
callee = cl.Program(context, '#include "ten.h"\nint at(global int *p, int i) { return p[p[i] % 4] + TEN + MORE; }').compile(["-DMORE=1"], headers=[("ten.h", header)])
caller = cl.Program(context, "int at(global int *, int);\nkernel void calls(global int *p, global int *q) { q[get_global_id(0)] = at(p, get_global_id(0)); }").compile()
result = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(4, np.int32))
cl.link_program(context, [caller, callee]).calls(queue, (4,), None, out, result).wait()
`

var specialised = spvtest.Kernel(`%file = OpString "made.c"
	OpSource OpenCL_C 120 %file "first line
out[i * i] = chosen;"
	OpDecorate %chosen SpecId 7
	OpDecorate %id BuiltIn GlobalLinearId`, `%chosen = OpSpecConstant %int 1
	%input = OpTypePointer Input %long
	%id = OpVariable %input Input`, `OpLine %file 2 1
	%i = OpLoad %long %id
	%square = OpIMul %long %i %i
	%at = OpPtrAccessChain %pointer %out %square
	OpStore %at %chosen`)

func TestLinkedAndSpecialisedProgramsAreCaptured(t *testing.T) {
	s := newShell(t)
	s.write("k.spv", string(spvtest.Assemble(t, "1.2", specialised)))
	_, stderr, _ := s.try(tool, "capture", "/usr/bin/python3", "-c", linked)
	expectLines(t, stderr, "launches saved in cases: 2")
	if first, second := s.read("cases/python3/k/0.out"), s.read("cases/python3/calls/1.out"); first[0] != 42 || second[0] != 11 || second[4] != 53 {
		t.Errorf("got %q and %q", first, second)
	}
	s.replay("cases", 2)
}

const cachedByTheClient = prologue + `program = cl.Program(context, '#include "step.h"\nkernel void k(global int *p) { p[p[get_global_id(0)]] = STEP; }')
program.build(["-I", "."], cache_dir="client").k(queue, (4,), None, out).wait()
`

func TestBinariesFromAClientsCacheAreCaptured(t *testing.T) {
	s := newShell(t, "HEDDLE_CACHE_DIR=cache", "PYOPENCL_NO_CACHE")
	s.write("step.h", "#define STEP 0")
	s.run("/usr/bin/python3", "-c", cachedByTheClient)
	// The wrappers turn PyOpenCL's cache off, which this undoes.
	again := []string{"--", "env", "-u", "PYOPENCL_NO_CACHE", "HEDDLE_TRACE=1", "HEDDLE_TRACE_CALLS=CreateProgram", "/usr/bin/python3", "-c", cachedByTheClient}
	_, stderr, _ := s.try(tool, append([]string{"explain"}, again...)...)
	expectLines(t, stderr, "clCreateProgramWithBinary", `^  program.cl:2: kernel void k.*STEP; }\n +scatter`)
	s.try(tool, append([]string{"capture"}, again...)...)
	if !strings.Contains(s.read("cases/python3/k/program.cl"), "kernel void k") || s.read("cases/python3/k/include/step.h") != "#define STEP 0" {
		t.Error("the sources are wrong")
	}

	s.run(tool, "cache", "clear")
	s.try(tool, append([]string{"capture"}, again...)...)
	s.read("cases/python3/k~2/program.bin")
	s.replay("cases", 2)
	_, stderr, _ = s.try(tool, append([]string{"explain"}, again...)...)
	expectLines(t, stderr, `^  unknown line\n +scatter`)
}

func TestCasesRunOnTheRuntimeThatIsNamed(t *testing.T) {
	s := newShell(t)
	s.try(tool, "capture", tool, "run", saxpy, "2", "range:4", "ones:4")
	driver := filepath.Join(cltest.Root(), "build/lib/libheddle.so")
	s.write("my vendor.icd", "\uFEFF"+driver+"\r\n")
	for _, runtime := range []string{driver, "my vendor.icd"} {
		s.expect("cases/heddle/saxpy: agrees on Heddle CPU", "run", "cases/heddle/saxpy", "--runtime", runtime, "--device", "cpu")
	}
	s.write("cases/heddle/saxpy/1.out", strings.Repeat("\x00", 16))
	report, _, _ := s.try(tool, "run", "cases", "--json")
	expectLines(t, report, `"name": "y",\s+"wrong": 4,\s+"total": 4,\s+"first": \[\s+{\s+"index": 0,\s+"got": "1",\s+"expected": "0"`)
	s.refuse(`unknown runtime "nonesuch": expected heddle`, "run", "cases", "-r", "nonesuch")
	s.refuse("libm.so.6: it is no OpenCL driver", "run", "cases", "-r", "libm.so.6")
	s.refuse("has no device 9", "run", "cases", "-d", "9")
	s.refuse("--local does not apply to a saved case", "run", "cases", "--local", "4")
	s.refuse("brings its own arguments", "run", "cases", "1")
	s.refuse("--runtime is for a saved case", "run", saxpy, "-r", "heddle")
	s.refuse("holds no case.json", "run", t.TempDir())
}

func TestCaptureStaysOutOfAProfile(t *testing.T) {
	s := newShell(t)
	const script = prologue + `event = cl.Program(context, "kernel void k(global int *p) { *p = 1; }").build().k(queue, (1,), None, out)
event.wait()
print(event.profile.end - event.profile.start)`
	took, summary, _ := s.try(tool, "profile", "-o", "timeline.json", tool, "capture", "/usr/bin/python3", "-c", script)
	expectLines(t, summary, `^capture +count`, `^read +2 .* 32 B$`, `^save +1 `)
	got := decode[map[string][]struct{ Nanoseconds int }](s, "profile", "--read", "timeline.json")
	if len(got["transfer"]) != 0 || len(got["kernel"]) != 1 || fmt.Sprintln(got["kernel"][0].Nanoseconds) != took {
		t.Errorf("the launch's event says %s, and the profile:\n%s", took, summary)
	}
}

func TestCaptureRefusesBadFlags(t *testing.T) {
	s := newShell(t)
	s.refuse("--kernels: error parsing regexp", "capture", "--kernels", "(", "true")
	s.refuse("--launches: expected numbers from 1", "capture", "--launches", "0", "true")
}
