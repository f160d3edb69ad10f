package api_test

import (
	"math"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

const mixedSource = `
kernel __attribute__((reqd_work_group_size(4, 1, 1)))
void mixed(global const volatile float *restrict in, local int *scratch, constant int *table, uint2 pair) {}
` + addSource

func TestKernelQueries(t *testing.T) {
	e := cltest.New(t)
	program := e.Build(mixedSource, "-cl-kernel-arg-info")
	same(t, "names", cltest.InfoString(t, "clGetProgramInfo", program, cl.ProgramKernelNames), "mixed;add")
	kernels := make([]handle, 2)
	expect(t, cl.InvalidValue, "clCreateKernelsInProgram", program, 1, kernels, nil)
	cltest.Must(t, "clCreateKernelsInProgram", program, 2, kernels, nil)
	k := e.Own("clReleaseKernel", kernels[0])
	same(t, "name", cltest.InfoString(t, "clGetKernelInfo", e.Own("clReleaseKernel", kernels[1]), cl.KernelFunctionName), "add")
	refuse(t, cl.InvalidKernelName, "clCreateKernel", program, "absent")

	const info = "clGetKernelArgInfo"
	same(t, "argument name", cltest.InfoString(t, info, k, 1, cl.KernelArgName), "scratch")
	same(t, "type name", cltest.InfoString(t, info, k, 0, cl.KernelArgTypeName), "float*")
	same(t, "address space", cltest.Info[cl.Enum](t, info, k, 2, cl.KernelArgAddressQualifier), cl.KernelArgAddressConstant)
	same(t, "qualifiers", cltest.Info[uint64](t, info, k, 0, cl.KernelArgTypeQualifier),
		cl.KernelArgTypeConst|cl.KernelArgTypeVolatile|cl.KernelArgTypeRestrict)
	expect(t, cl.InvalidArgIndex, info, k, 4, cl.KernelArgName, 0, nil, nil)

	cltest.Must(t, "clSetKernelArg", k, 1, 100, nil)
	same(t, "local memory", cltest.Info[uint64](t, "clGetKernelWorkGroupInfo", k, nil, cl.KernelLocalMemSize), 100)
	sameItems(t, "required size", cltest.InfoSlice[uint64](t, "clGetKernelWorkGroupInfo", k, e.Device, cl.KernelCompileWorkGroupSize), sizes{4, 1, 1})
	expect(t, cl.InvalidValue, "clGetKernelWorkGroupInfo", k, e.Device, cl.KernelGlobalWorkSize, 0, nil, nil)
}

func TestArgumentChecks(t *testing.T) {
	e := cltest.New(t)
	k := e.Kernel(mixedSource, "", "mixed")
	b, foreign, word := cltest.Zeros[int32](e, 4), cltest.Zeros[int32](cltest.New(t), 4), uint64(0)
	const set = "clSetKernelArg"
	expect(t, cl.InvalidArgIndex, set, k, 4, 8, &b)
	expect(t, cl.InvalidArgSize, set, k, 0, 4, &b)
	expect(t, cl.InvalidMemObject, set, k, 0, 8, &e.Queue)
	expect(t, cl.InvalidContext, set, k, 0, 8, &foreign)
	expect(t, cl.InvalidArgValue, set, k, 1, 8, &word)
	expect(t, cl.InvalidArgValue, set, k, 3, 8, nil)
	expect(t, cl.InvalidArgSize, set, k, 3, 4, &word)
	same(t, "launch without arguments", e.Launch(k, nil, sizes{4}, nil), cl.InvalidKernelArgs)

	e.SetArgs(k, b, cltest.Local(1<<40), nil, word)
	same(t, "launch with too much local memory", e.Launch(k, nil, sizes{4}, nil), cl.OutOfResources)
	released := cltest.MustCreate(t, "clCreateBuffer", e.Context, 0, 4, nil)
	e.SetArgs(k, released, cltest.Local(4))
	cltest.Must(t, "clReleaseMemObject", released)
	same(t, "launch with a released buffer", e.Launch(k, nil, sizes{4}, nil), cl.InvalidMemObject)
}

func TestRangeChecks(t *testing.T) {
	e := cltest.New(t)
	k := e.Kernel(addSource, "", "add")
	b := cltest.Zeros[int32](e, 4)
	e.SetArgs(k, b, int32(1))
	for _, c := range []struct {
		offset, global, local sizes
		want                  cl.Code
	}{
		{nil, sizes{1, 1, 1, 1}, nil, cl.InvalidWorkDimension},
		{nil, nil, nil, cl.InvalidWorkDimension},
		{nil, sizes{4}, sizes{3}, cl.InvalidWorkGroupSize},
		{nil, sizes{4}, sizes{0}, cl.InvalidWorkGroupSize},
		{nil, sizes{1024, 1024}, sizes{1024, 1024}, cl.InvalidWorkGroupSize},
		{nil, sizes{1 << 20}, sizes{1 << 20}, cl.InvalidWorkItemSize},
		{sizes{math.MaxUint64}, sizes{4}, nil, cl.InvalidGlobalOffset},
		{nil, sizes{0}, nil, cl.Success},
		{sizes{1}, sizes{2}, sizes{1}, cl.Success},
	} {
		if got := e.Launch(k, c.offset, c.global, c.local); got != c.want {
			t.Errorf("%v: %v", c, got)
		}
	}
	cltest.Must(t, "clEnqueueTask", e.Queue, k, 0, nil, nil)
	sameItems(t, "result", cltest.Read[int32](e, b), []int32{1, 1, 1, 0})
}

func TestCloneHasItsOwnArguments(t *testing.T) {
	e := cltest.New(t)
	k := e.Kernel(addSource, "", "add")
	b := cltest.Zeros[int32](e, 1)
	e.SetArgs(k, b, int32(1))
	clone := e.Own("clReleaseKernel", cltest.MustCreate(t, "clCloneKernel", k))
	e.Run(k, sizes{1}, nil, b, int32(10))
	e.Run(clone, sizes{1}, nil)
	sameItems(t, "result", cltest.Read[int32](e, b), []int32{11})
}

func TestSuggestedLocalSizeIsTheOneUsed(t *testing.T) {
	e := cltest.New(t)
	k := e.Kernel(`kernel void k(global ulong *a) { a[0] = get_local_size(0); a[1] = get_local_size(1); }`, "", "k")
	b := cltest.Zeros[uint64](e, 2)
	for _, global := range []sizes{{4096, 64}, {37, 3}, {1, 1000}} {
		e.Run(k, global, nil, b)
		suggested := make(sizes, 2)
		cltest.Must(t, "clGetKernelSuggestedLocalWorkSizeKHR", e.Queue, k, 2, nil, global, suggested)
		sameItems(t, "local size", suggested, cltest.Read[uint64](e, b))
	}
}

func TestArgumentInfoNeedsItsOption(t *testing.T) {
	e := cltest.New(t)
	expect(t, cl.KernelArgInfoNotAvailable, "clGetKernelArgInfo", e.Kernel(addSource, "", "add"), 0, cl.KernelArgName, 0, nil, nil)
	object := e.Source(addSource)
	cltest.Must(t, "clCompileProgram", object, 0, nil, "-cl-kernel-arg-info", 0, nil, nil, nil, nil)
	linked := e.Own("clReleaseProgram", cltest.MustCreate(t, "clLinkProgram", e.Context, 0, nil, "", 1, &object, nil, nil))
	same(t, "the name after linking", cltest.InfoString(t, "clGetKernelArgInfo", e.KernelOf(linked, "add"), 1, cl.KernelArgName), "n")
}
