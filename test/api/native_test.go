package api_test

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func TestNativeKernel(t *testing.T) {
	e := cltest.NewOn(t, cl.DeviceTypeCPU)
	a := cltest.Buffer(e, []int32{1, 2})
	scale := cltest.Callback(t, func(args [4]uintptr) {
		block := cltest.View[handle](handle(args[0]), 2)
		cltest.View[int32](block[1], 2)[1] *= int32(block[0])
	})
	block, gate := []handle{21, a}, newUserEvent(e)
	enqueue(e, []handle{gate}, "clEnqueueNativeKernel", e.Queue, scale, block, 16, 1, &a, []*handle{&block[1]})
	block[0] = 0 // the command has a copy
	cltest.Must(t, "clSetUserEventStatus", gate, cl.Complete)
	sameItems(t, "the buffer", cltest.Read[int32](e, a), []int32{1, 42})
	expect(t, cl.InvalidValue, "clEnqueueNativeKernel", e.Queue, scale, block, 16, 1, &a, []*handle{&gate}, 0, nil, nil)
}

func TestBuiltInKernels(t *testing.T) {
	e := cltest.New(t)
	program := e.Own("clReleaseProgram", cltest.MustCreate(t, "clCreateProgramWithBuiltInKernels", e.Context, 1, &e.Device, deviceText(e, cl.DeviceBuiltInKernels)))
	matrix := cltest.Buffer(e, []float32{1, 2, 3, 4, 5, 6})
	transposed, product, counts := cltest.Zeros[float32](e, 6), cltest.Zeros[float32](e, 4), cltest.Zeros[uint32](e, 256)
	e.Run(e.KernelOf(program, "heddle_transpose_32"), sizes{3, 2}, nil, matrix, transposed)
	e.Run(e.KernelOf(program, "heddle_matmul_f32"), sizes{2, 2}, nil, matrix, transposed, product, uint32(3))
	e.Run(e.KernelOf(program, "heddle_axpy_f32"), sizes{4}, nil, float32(100), matrix, product)
	sameItems(t, "a times its transpose, plus 100 a", cltest.Read[float32](e, product), []float32{114, 232, 332, 477})
	e.Run(e.KernelOf(program, "heddle_histogram_u8"), sizes{64}, nil, cltest.Buffer(e, ramp[byte](514)), uint64(514), counts)
	sameItems(t, "counts", cltest.Read[uint32](e, counts)[:4], []uint32{3, 3, 2, 2})
	refuse(t, cl.InvalidValue, "clCreateProgramWithBuiltInKernels", e.Context, 1, &e.Device, "heddle_axpy_f32;other")
}
