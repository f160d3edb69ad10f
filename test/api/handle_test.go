package api_test

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

type objectKind struct {
	name    string // as in clRetain<name>
	invalid cl.Code
	count   cl.Enum
	create  func(e *cltest.Env) handle
}

var objectKinds = []objectKind{
	{"Context", cl.InvalidContext, cl.ContextReferenceCount, func(e *cltest.Env) handle {
		return cltest.MustCreate(e.T, "clCreateContext", nil, 1, &e.Device, nil, nil)
	}},
	{"CommandQueue", cl.InvalidCommandQueue, cl.QueueReferenceCount, func(e *cltest.Env) handle {
		return cltest.MustCreate(e.T, "clCreateCommandQueueWithProperties", e.Context, e.Device, nil)
	}},
	{"MemObject", cl.InvalidMemObject, cl.MemReferenceCount, func(e *cltest.Env) handle {
		return cltest.MustCreate(e.T, "clCreateBuffer", e.Context, 0, 16, nil)
	}},
	{"Program", cl.InvalidProgram, cl.ProgramReferenceCount, func(e *cltest.Env) handle {
		return cltest.MustCreate(e.T, "clCreateProgramWithSource", e.Context, 1, []*byte{new(byte)}, nil)
	}},
	{"Kernel", cl.InvalidKernel, cl.KernelReferenceCount, func(e *cltest.Env) handle {
		return cltest.MustCreate(e.T, "clCreateKernel", e.Build(addSource, ""), "add")
	}},
	{"Event", cl.InvalidEvent, cl.EventReferenceCount, func(e *cltest.Env) handle {
		return cltest.MustCreate(e.T, "clCreateUserEvent", e.Context)
	}},
}

func TestBadHandles(t *testing.T) {
	cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		junk := []handle{cltest.View[handle](e.Context, 1)[0], 0xdeadbeef, 0xdeadbeef, 0xdeadbeef}
		for _, kind := range objectKinds {
			retain, release, query := "clRetain"+kind.name, "clRelease"+kind.name, "clGet"+kind.name+"Info"
			h := kind.create(e)
			for _, other := range objectKinds {
				if other.name != kind.name {
					expect(t, other.invalid, "clRetain"+other.name, h)
				}
			}
			expect(t, cl.InvalidDevice, "clRetainDevice", h)
			expect(t, kind.invalid, retain, junk)
			expect(t, kind.invalid, retain, e.Device)

			expect(t, cl.Success, retain, h)
			same(t, query, cltest.Info[uint32](t, query, h, kind.count), 2)
			expect(t, cl.Success, release, h)
			expect(t, cl.Success, release, h)
			other := kind.create(e) // must not take the released handle's place
			expect(t, kind.invalid, release, h)
			expect(t, kind.invalid, retain, h)
			expect(t, kind.invalid, query, h, kind.count, 0, nil, nil)
			expect(t, cl.Success, release, other)
		}
	})
}

func TestObjectsKeepWhatTheyNeed(t *testing.T) {
	e := cltest.New(t)
	context := cltest.MustCreate(t, "clCreateContext", nil, 1, &e.Device, nil, nil)
	var order []int
	for i := range 2 {
		cltest.Must(t, "clSetContextDestructorCallback", context, cltest.Callback(t, func([4]uintptr) { order = append(order, i) }), nil)
	}
	buffer := cltest.MustCreate(t, "clCreateBuffer", context, 0, 16, nil)
	same(t, "the application's count", cltest.Info[uint32](t, "clGetContextInfo", context, cl.ContextReferenceCount), 1)
	expect(t, cl.Success, "clReleaseContext", context)
	expect(t, cl.InvalidContext, "clReleaseContext", context)

	same(t, "the buffer's context", cltest.Info[handle](t, "clGetMemObjectInfo", buffer, cl.MemContext), context)
	same(t, "its devices", cltest.Info[handle](t, "clGetContextInfo", context, cl.ContextDevices), e.Device)
	sameItems(t, "destructors before the last release", order, nil)
	expect(t, cl.Success, "clReleaseMemObject", buffer)
	sameItems(t, "destructors", order, []int{1, 0})
}

func TestManyLiveHandles(t *testing.T) {
	e := cltest.New(t)
	seen := map[handle]bool{}
	for range 10000 {
		seen[cltest.MustCreate(t, "clCreateUserEvent", e.Context)] = true
	}
	same(t, "distinct handles", len(seen), 10000)
	for h := range seen {
		cltest.Must(t, "clReleaseEvent", h)
	}
}

func TestLogGivesTheReason(t *testing.T) {
	printed := cltest.InProcess(t, []string{"HEDDLE_LOG=on"}, func(t *testing.T) {
		e := cltest.New(t)
		refuse(t, cl.InvalidValue, "clCreateBuffer", e.Context, cl.MemReadOnly|cl.MemWriteOnly, 16, nil)
		expect(t, cl.InvalidKernel, "clRetainKernel", e.Queue)
	})
	for _, want := range []string{
		"size=16, host_ptr=NULL): CL_INVALID_VALUE: the flags CL_MEM_WRITE_ONLY|CL_MEM_READ_ONLY exclude each other",
		"CL_INVALID_KERNEL: expected a kernel, got a host command-queue",
	} {
		if !strings.Contains(printed, want) {
			t.Errorf("no %q in\n%s", want, printed)
		}
	}
}

func TestOnlyOfferedExtensionsHaveAddresses(t *testing.T) {
	for _, name := range []string{"clNoSuchFunctionKHR", "clFinish"} {
		same(t, name, cltest.Raw("clGetExtensionFunctionAddressForPlatform", cltest.Platform(), name), 0)
	}
}
