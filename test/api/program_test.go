package api_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func checkAdds(e *cltest.Env, t *testing.T, program handle) {
	t.Helper()
	b := cltest.Buffer(e, ramp[int32](3))
	e.Run(e.KernelOf(program, "add"), sizes{3}, nil, b, int32(10))
	sameItems(t, "result", cltest.Read[int32](e, b), []int32{10, 11, 12})
}

func binaryOf(t *testing.T, program handle) []byte {
	t.Helper()
	binary := make([]byte, cltest.Info[uint64](t, "clGetProgramInfo", program, cl.ProgramBinarySizes))
	cltest.Must(t, "clGetProgramInfo", program, cl.ProgramBinaries, 8, []*byte{&binary[0]}, nil)
	return binary
}

func buildInfo[T any](e *cltest.Env, program handle, name cl.Enum) T {
	e.T.Helper()
	return cltest.Info[T](e.T, "clGetProgramBuildInfo", program, e.Device, name)
}

func TestSourceInPieces(t *testing.T) {
	e := cltest.New(t)
	pieces := []*byte{&[]byte(addSource[:20] + "junk")[0], &[]byte(addSource[20:30] + "\x00")[0], &[]byte(addSource[30:] + "\x00")[0]}
	program := cltest.MustCreate(t, "clCreateProgramWithSource", e.Context, 3, pieces, sizes{20, 11, 0})
	e.Own("clReleaseProgram", program)
	same(t, "source", cltest.InfoString(t, "clGetProgramInfo", program, cl.ProgramSource), addSource)
	expect(t, cl.InvalidProgramExecutable, "clGetProgramInfo", program, cl.ProgramNumKernels, 0, nil, nil)
	same(t, "status", buildInfo[int32](e, program, cl.ProgramBuildStatus), cl.BuildNone)
	calls := 0
	cltest.Must(t, "clBuildProgram", program, 1, &e.Device, "-w", cltest.Callback(t, func([4]uintptr) { calls++ }), nil)
	same(t, "callbacks", calls, 1)
	same(t, "options", cltest.InfoString(t, "clGetProgramBuildInfo", program, e.Device, cl.ProgramBuildOptions), "-w")
	checkAdds(e, t, program)
	expect(t, cl.InvalidOperation, "clBuildProgram", program, 0, nil, nil, nil, nil)

	refuse(t, cl.InvalidValue, "clCreateProgramWithSource", e.Context, 2, []*byte{pieces[2], nil}, nil)
	refuse(t, cl.OutOfHostMemory, "clCreateProgramWithSource", e.Context, 1, pieces, sizes{1 << 40})
}

func TestBuildFailures(t *testing.T) {
	e := cltest.New(t)
	program := e.Source("kernel void k() {\n  oops;\n}")
	code, log := e.TryBuild(program, "")
	if code != cl.BuildProgramFailure || !strings.Contains(log, ":2:3: error") {
		t.Errorf("%v with log %q", code, log)
	}
	same(t, "status", buildInfo[int32](e, program, cl.ProgramBuildStatus), cl.BuildError)
	refuse(t, cl.InvalidProgramExecutable, "clCreateKernel", program, "k")
	expect(t, cl.CompileProgramFailure, "clCompileProgram", program, 0, nil, nil, 0, nil, nil, nil, nil)
	expect(t, cl.InvalidBuildOptions, "clBuildProgram", program, 0, nil, "-nonsense", nil, nil)
	expect(t, cl.InvalidCompilerOptions, "clCompileProgram", program, 0, nil, "-nonsense", 0, nil, nil, nil, nil)
	expect(t, cl.InvalidValue, "clBuildProgram", program, 1, nil, nil, nil, nil)
}

func TestBinaries(t *testing.T) {
	e := cltest.New(t)
	binary := binaryOf(t, e.Build(addSource, ""))
	status := cl.Code(1)
	program := cltest.MustCreate(t, "clCreateProgramWithBinary", e.Context, 1, &e.Device, sizes{uint64(len(binary))}, []*byte{&binary[0]}, &status)
	e.Own("clReleaseProgram", program)
	same(t, "binary_status", status, cl.Success)
	same(t, "type", buildInfo[uint32](e, program, cl.ProgramBinaryType), cl.ProgramBinaryTypeExecutable)
	cltest.Must(t, "clBuildProgram", program, 0, nil, nil, nil, nil)
	checkAdds(e, t, program)

	flipped := slices.Clone(binary)
	flipped[len(flipped)/2] ^= 1
	for _, bad := range [][]byte{flipped, binary[:len(binary)-1]} {
		refuse(t, cl.InvalidBinary, "clCreateProgramWithBinary", e.Context, 1, &e.Device, sizes{uint64(len(bad))}, []*byte{&bad[0]}, &status)
		same(t, "binary_status", status, cl.InvalidBinary)
	}
}

func TestCompileAndLink(t *testing.T) {
	e := cltest.New(t)
	header := e.Source("int sum(int a, int b);")
	caller := e.Source("#include \"sum.h\"\nkernel void add(global int *a, int n) { a[get_global_id(0)] = sum(a[get_global_id(0)], n); }")
	callee := e.Source("int sum(int a, int b) { return a + b; }")
	cltest.Must(t, "clCompileProgram", caller, 0, nil, nil, 1, &header, []*byte{&[]byte("sum.h\x00")[0]}, nil, nil)
	cltest.Must(t, "clCompileProgram", callee, 0, nil, nil, 0, nil, nil, nil, nil)
	link := func(options string, inputs ...handle) (handle, cl.Code) {
		program, code := cltest.Create("clLinkProgram", e.Context, 0, nil, options, len(inputs), inputs, nil, nil)
		return e.Own("clReleaseProgram", program), code
	}
	library, _ := link("-create-library", callee)
	same(t, "type", buildInfo[uint32](e, library, cl.ProgramBinaryType), cl.ProgramBinaryTypeLibrary)
	whole, _ := link("", caller, library)
	checkAdds(e, t, whole)

	broken, code := link("", caller)
	if log := e.Log(broken); code != cl.LinkProgramFailure || !strings.Contains(log, "sum") {
		t.Errorf("%v with log %q", code, log)
	}
	refuse(t, cl.InvalidLinkerOptions, "clLinkProgram", e.Context, 0, nil, "-nonsense", 1, &caller, nil, nil)
	refuse(t, cl.InvalidOperation, "clLinkProgram", e.Context, 0, nil, nil, 1, &header, nil, nil)
}
