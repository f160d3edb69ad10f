package api_test

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func subBuffer(e *cltest.Env, parent handle, flags cl.MemBits, origin, size uint64) handle {
	e.T.Helper()
	return e.Own("clReleaseMemObject", cltest.MustCreate(e.T, "clCreateSubBuffer", parent, flags, cl.BufferCreateTypeRegion, sizes{origin, size}))
}

func TestBufferCreationChecks(t *testing.T) {
	e := cltest.New(t)
	data := make([]byte, 16)
	refuse(t, cl.InvalidBufferSize, "clCreateBuffer", e.Context, 0, 0, nil)
	refuse(t, cl.InvalidBufferSize, "clCreateBuffer", e.Context, 0, uint64(math.MaxUint64), nil)
	refuse(t, cl.InvalidHostPtr, "clCreateBuffer", e.Context, 0, 16, data)
	refuse(t, cl.InvalidHostPtr, "clCreateBuffer", e.Context, cl.MemCopyHostPtr, 16, nil)
	refuse(t, cl.InvalidProperty, "clCreateBufferWithProperties", e.Context, list(cl.MemSize, uint64(1)), 0, 16, nil)
	for _, flags := range []cl.MemBits{
		cl.MemReadWrite | cl.MemReadOnly, cl.MemHostNoAccess | cl.MemHostReadOnly,
		cl.MemUseHostPtr | cl.MemCopyHostPtr, cl.MemUseHostPtr | cl.MemAllocHostPtr, cl.MemSVMAtomics,
	} {
		refuse(t, cl.InvalidValue, "clCreateBuffer", e.Context, flags, 16, data)
	}
}

func TestSubBuffers(t *testing.T) {
	e := cltest.New(t)
	parent := newBuffer(e, cl.MemCopyHostPtr|cl.MemReadOnly|cl.MemHostReadOnly, 256, ramp[byte](256))
	part := subBuffer(e, parent, 0, 128, 4)
	sameItems(t, "content", cltest.Read[byte](e, part), []byte{128, 129, 130, 131})
	same(t, "flags", cltest.Info[cl.MemBits](t, "clGetMemObjectInfo", part, cl.MemFlags), cl.MemCopyHostPtr|cl.MemReadOnly|cl.MemHostReadOnly)
	same(t, "offset", cltest.Info[uint64](t, "clGetMemObjectInfo", part, cl.MemOffset), 128)
	same(t, "parent", cltest.Info[handle](t, "clGetMemObjectInfo", part, cl.MemAssociatedMemObject), parent)
	expect(t, cl.InvalidOperation, "clEnqueueWriteBuffer", e.Queue, part, true, 0, 1, []byte{0}, 0, nil, nil)
	expect(t, cl.MemCopyOverlap, "clEnqueueCopyBuffer", e.Queue, parent, part, 130, 0, 4, 0, nil, nil)

	const region = cl.BufferCreateTypeRegion
	refuse(t, cl.InvalidMemObject, "clCreateSubBuffer", part, 0, region, sizes{0, 1})
	refuse(t, cl.MisalignedSubBufferOffset, "clCreateSubBuffer", parent, 0, region, sizes{4, 4})
	refuse(t, cl.InvalidBufferSize, "clCreateSubBuffer", parent, 0, region, sizes{0, 0})
	refuse(t, cl.InvalidValue, "clCreateSubBuffer", parent, 0, region, sizes{128, math.MaxUint64 - 64})
	for _, flags := range []cl.MemBits{cl.MemReadWrite, cl.MemHostWriteOnly, cl.MemAllocHostPtr} {
		refuse(t, cl.InvalidValue, "clCreateSubBuffer", parent, flags, region, sizes{0, 4})
	}
}

func TestRectangles(t *testing.T) {
	e := cltest.New(t)
	cube := cltest.Buffer(e, ramp[byte](64)) // 4 by 4 by 4
	got := make([]byte, 8)
	cltest.Must(t, "clEnqueueReadBufferRect", e.Queue, cube, true, sizes{1, 2, 1}, sizes{0, 0, 0}, sizes{2, 2, 2}, 4, 16, 0, 0, got, 0, nil, nil)
	sameItems(t, "read", got, []byte{25, 26, 29, 30, 41, 42, 45, 46})

	flat := cltest.Zeros[byte](e, 12)
	cltest.Must(t, "clEnqueueWriteBufferRect", e.Queue, flat, true, sizes{1, 0, 0}, sizes{0, 1, 0}, sizes{2, 2, 1}, 3, 0, 2, 0, got, 0, nil, nil)
	cltest.Must(t, "clEnqueueCopyBufferRect", e.Queue, cube, flat, sizes{3, 0, 0}, sizes{0, 2, 0}, sizes{1, 2, 1}, 4, 0, 3, 0, 0, nil, nil)
	sameItems(t, "written and copied", cltest.Read[byte](e, flat), []byte{0, 29, 30, 0, 41, 42, 3, 0, 0, 7, 0, 0})

	zero := sizes{0, 0, 0}
	for _, bad := range []struct {
		origin, region sizes
		row, slice     uint64
	}{
		{zero, sizes{0, 1, 1}, 0, 0}, {zero, sizes{4, 2, 1}, 3, 0}, {zero, sizes{4, 2, 2}, 4, 7}, {zero, sizes{4, 2, 2}, 4, 10},
		{sizes{1, 0, 0}, sizes{4, 4, 4}, 0, 0}, {sizes{0, 1 << 62, 0}, sizes{4, 1, 1}, 4, 0}, {nil, sizes{1, 1, 1}, 0, 0},
	} {
		expect(t, cl.InvalidValue, "clEnqueueReadBufferRect", e.Queue, cube, true, bad.origin, zero, bad.region, bad.row, bad.slice, 0, 0, got, 0, nil, nil)
	}
	expect(t, cl.MemCopyOverlap, "clEnqueueCopyBufferRect", e.Queue, cube, cube, zero, sizes{1, 1, 0}, sizes{2, 2, 1}, 4, 16, 4, 16, 0, nil, nil)
	expect(t, cl.Success, "clEnqueueCopyBufferRect", e.Queue, cube, cube, zero, sizes{2, 0, 0}, sizes{2, 2, 1}, 4, 16, 4, 16, 0, nil, nil)
}

func TestFillCopyAndMigrate(t *testing.T) {
	e := cltest.New(t)
	b := cltest.Zeros[byte](e, 8)
	pattern := []byte{1, 2}
	cltest.Must(t, "clEnqueueFillBuffer", e.Queue, b, pattern, 2, 2, 4, 0, nil, nil)
	pattern[0] = 9
	cltest.Must(t, "clEnqueueCopyBuffer", e.Queue, b, b, 3, 7, 1, 0, nil, nil)
	cltest.Must(t, "clEnqueueMigrateMemObjects", e.Queue, 1, &b, cl.MigrateMemObjectHost, 0, nil, nil)
	sameItems(t, "content", cltest.Read[byte](e, b), []byte{0, 0, 1, 2, 1, 2, 0, 2})
	for _, bad := range [][3]int{{3, 0, 6}, {0, 0, 4}, {2, 1, 4}, {2, 0, 3}, {2, 6, 4}, {256, 0, 256}} {
		expect(t, cl.InvalidValue, "clEnqueueFillBuffer", e.Queue, b, make([]byte, 256), bad[0], bad[1], bad[2], 0, nil, nil)
	}
	expect(t, cl.InvalidValue, "clEnqueueMigrateMemObjects", e.Queue, 1, &b, 4, 0, nil, nil)
	expect(t, cl.InvalidValue, "clEnqueueReadBuffer", e.Queue, b, true, 0, 8, nil, 0, nil, nil)
	expect(t, cl.InvalidContext, "clEnqueueCopyBuffer", e.Queue, b, cltest.Zeros[byte](cltest.New(t), 8), 0, 0, 8, 0, nil, nil)
}

func TestMapping(t *testing.T) {
	e := cltest.New(t)
	b := cltest.Buffer(e, ramp[int32](4))
	mapped := cltest.MustCreate(t, "clEnqueueMapBuffer", e.Queue, b, true, cl.MapRead|cl.MapWrite, 4, 8, 0, nil, nil)
	same(t, "map count", cltest.Info[uint32](t, "clGetMemObjectInfo", b, cl.MemMapCount), 1)
	cltest.View[int32](mapped, 2)[1] += 40
	cltest.Must(t, "clEnqueueUnmapMemObject", e.Queue, b, mapped, 0, nil, nil)
	sameItems(t, "content", cltest.Read[int32](e, b), []int32{0, 1, 42, 3})
	expect(t, cl.InvalidValue, "clEnqueueUnmapMemObject", e.Queue, b, mapped, 0, nil, nil)
	refuse(t, cl.InvalidValue, "clEnqueueMapBuffer", e.Queue, b, true, cl.MapRead|cl.MapWriteInvalidateRegion, 0, 4, 0, nil, nil)
	refuse(t, cl.InvalidValue, "clEnqueueMapBuffer", e.Queue, b, true, cl.MapRead, 12, 8, 0, nil, nil)
	refuse(t, cl.InvalidOperation, "clEnqueueMapBuffer", e.Queue, newBuffer(e, cl.MemHostWriteOnly, 4, nil), true, cl.MapRead, 0, 4, 0, nil, nil)
	same(t, "map count", cltest.Info[uint32](t, "clGetMemObjectInfo", b, cl.MemMapCount), 0)
}

func TestHostPointerAlignedToFourBytes(t *testing.T) {
	cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		k := e.Kernel(`kernel void k(global int16 *a) { a[get_global_id(0)] += 1000; }`, "", "k")
		const n = 37 * 16
		memory := ramp[int32](n + 2)
		want := slices.Clone(memory)
		for i := 1; i <= n; i++ {
			want[i] += 1000
		}
		b := newBuffer(e, cl.MemUseHostPtr, 4*n, memory[1:])
		e.Run(k, sizes{n / 16}, nil, b)
		mapped := cltest.MustCreate(t, "clEnqueueMapBuffer", e.Queue, b, true, cl.MapRead, 0, 4*n, 0, nil, nil)
		same(t, "mapped pointer", uintptr(mapped), uintptr(unsafe.Pointer(&memory[1])))
		sameItems(t, "memory and its neighbours", memory, want)
	})
}

func TestDestructorWaitsForCommands(t *testing.T) {
	e := cltest.New(t)
	b := cltest.MustCreate(t, "clCreateBuffer", e.Context, 0, 4, nil)
	destroyed := make(chan uintptr, 1)
	cltest.Must(t, "clSetMemObjectDestructorCallback", b, cltest.Callback(t, func(a [4]uintptr) { destroyed <- a[1] }), 77)
	gate := newUserEvent(e)
	enqueue(e, []handle{gate}, "clEnqueueFillBuffer", e.Queue, b, []byte{1}, 1, 0, 4)
	cltest.Must(t, "clReleaseMemObject", b)
	same(t, "destructors that ran early", len(destroyed), 0)
	cltest.Must(t, "clSetUserEventStatus", gate, cl.Complete)
	same(t, "user_data", <-destroyed, 77)
}

func TestImmutableBuffers(t *testing.T) {
	e := cltest.New(t)
	fixed, other := newBuffer(e, cl.MemImmutableEXT|cl.MemCopyHostPtr, 16, ramp[int32](4)), cltest.Zeros[int32](e, 4)
	part := e.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateSubBuffer", fixed, 0, cl.BufferCreateTypeRegion, sizes{0, 8}))
	k := e.Kernel(`kernel void copy(global const int *a, global int *b) { b[get_global_id(0)] = a[get_global_id(0)]; }`, "", "copy")
	for _, m := range []handle{fixed, part} {
		expect(t, cl.InvalidOperation, "clEnqueueWriteBuffer", e.Queue, m, true, 0, 4, []int32{9}, 0, nil, nil)
		expect(t, cl.InvalidOperation, "clEnqueueFillBuffer", e.Queue, m, []int32{9}, 4, 0, 4, 0, nil, nil)
		expect(t, cl.InvalidOperation, "clEnqueueCopyBuffer", e.Queue, other, m, 0, 0, 4, 0, nil, nil)
		refuse(t, cl.InvalidOperation, "clEnqueueMapBuffer", e.Queue, m, true, cl.MapWrite, 0, 4, 0, nil, nil)
		expect(t, cl.InvalidArgValue, "clSetKernelArg", k, 1, 8, &m)
	}
	e.Run(k, sizes{4}, nil, fixed, other)
	sameItems(t, "the copy", cltest.Read[int32](e, other), ramp[int32](4))
	refuse(t, cl.InvalidValue, "clCreateBuffer", e.Context, cl.MemImmutableEXT, 4, nil)
	refuse(t, cl.InvalidValue, "clCreateSubBuffer", fixed, cl.MemReadWrite, cl.BufferCreateTypeRegion, sizes{0, 8})
}
