package gpu

import (
	"fmt"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// copyAcross copies between every two contexts of one device each, on the queue of either. The
// source is written behind a gate that opens only after the copy is enqueued.
func copyAcross(t testing.TB, members []cltest.Handle) {
	data := noise(3<<20 + 1)
	for _, source := range members {
		for _, target := range members {
			from, to := together(t, source)[0], together(t, target)[0]
			for _, queue := range []cltest.Handle{from.NewQueue(0), to.Queue} {
				in, out := cltest.Zeros[uint8](from, len(data)), cltest.Zeros[uint8](to, len(data))
				gate, written := from.Own("clReleaseEvent", cltest.MustCreate(t, "clCreateUserEvent", from.Context)), cltest.Handle(0)
				cltest.Must(t, "clEnqueueWriteBuffer", from.Queue, in, false, 0, len(data), data, 1, &gate, &written)
				from.Own("clReleaseEvent", written)
				cltest.Must(t, "clEnqueueCopyBufferP2PAMD", queue, in, out, 5, 2, len(data)-5, 1, &written, nil)
				cltest.Must(t, "clSetUserEventStatus", gate, 0)
				cltest.Must(t, "clFinish", queue)
				same(t, "the target", cltest.Read[uint8](to, out), slices.Concat(make([]uint8, 2), data[5:], make([]uint8, 3)))
				if code := cltest.Call("clEnqueueCopyBufferP2PAMD", queue, in, out, 1, 0, len(data), 0, nil, nil); code != cl.InvalidValue {
					t.Error("a copy past the source's end:", code)
				}
			}
		}
	}
}

func TestCopiesBetweenContexts(t *testing.T) {
	onEither(t, func(e *cltest.Env) { copyAcross(e.T, devices(e.T, cl.DeviceTypeAll)) })
}

func TestPeersCopyDirectly(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		all := devices(e.T, cl.DeviceTypeAll)
		for i, want := range [][]cltest.Handle{nil, {all[2]}, {all[1]}} {
			peers := make([]cltest.Handle, cltest.Info[uint32](e.T, "clGetDeviceInfo", all[i], cl.DeviceNumP2PDevicesAMD))
			cltest.Must(e.T, "clGetDeviceInfo", all[i], cl.DeviceP2PDevicesAMD, 8*len(peers), peers, nil)
			same(e.T, fmt.Sprint("the peers of device ", i), peers, want)
		}
		other, data := together(e.T, all[2])[0], noise(1<<20)
		in, out := cltest.Zeros[uint8](other, len(data)), cltest.Zeros[uint8](e, len(data))
		cltest.Write(other, in, data)
		before := cltest.Raw("stand_in_downloaded")
		cltest.Must(e.T, "clEnqueueCopyBufferP2PAMD", e.Queue, in, out, 0, 0, len(data), 0, nil, nil)
		cltest.Must(e.T, "clFinish", e.Queue)
		if bytes := cltest.Raw("stand_in_downloaded") - before; bytes != 0 {
			e.T.Errorf("%d bytes went through the host", bytes)
		}
		same(e.T, "the target", cltest.Read[uint8](e, out), data)
	}, "STAND_IN_PEERS=1")
}

func TestBarrierAcrossGroups(t *testing.T) {
	e := onGPU(t)
	kernel := e.Kernel(`#pragma OPENCL EXTENSION cl_intel_concurrent_dispatch : enable
	kernel void turn(global int *values) {
		int me = get_global_id(0);
		values[me] = me;
		for (int i = 0; i < 10 && intel_is_device_barrier_valid(); i++) {
			intel_device_barrier(CLK_GLOBAL_MEM_FENCE);
			int next = values[(me + 1025) % get_global_size(0)];
			intel_device_barrier(CLK_GLOBAL_MEM_FENCE);
			values[me] = next;
		}
	}`, "", "turn")
	for _, size := range []uint64{40, 1024} {
		var groups uint64
		cltest.Must(t, "clGetKernelMaxConcurrentWorkGroupCountINTEL", e.Queue, kernel, 1, nil, &size, &groups)
		items := int(groups * size)
		values := cltest.Zeros[int32](e, items)
		for _, dispatch := range []uint32{cl.DispatchTypeDefault, cl.DispatchTypeConcurrent, cl.DispatchTypeConcurrent} {
			cltest.Must(t, "clSetKernelExecInfo", kernel, cl.KernelExecInfoDispatchTypeINTEL, 4, &dispatch)
			e.Run(kernel, []uint64{groups * size}, []uint64{size}, values)
			same(t, fmt.Sprint("dispatch type ", dispatch), cltest.Read[int32](e, values),
				sequence[int32](items, func(i int) int { return (i + int(dispatch)*10250) % items }))
		}
		if code := e.Launch(kernel, nil, []uint64{(groups + 1) * size}, []uint64{size}); code != cl.InvalidGlobalWorkSize {
			t.Error("one group too many:", code)
		}
	}
}

func TestRegistersAndOccupancy(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		properties := []uint64{uint64(cl.QueueProperties), uint64(cl.QueueProfilingEnable), uint64(cl.QueueCountersHEDDLE), cl.True, 0}
		queue := e.Own("clReleaseCommandQueue", cltest.MustCreate(e.T, "clCreateCommandQueueWithProperties", e.Context, e.Device, properties))
		kernel, size, event := e.Kernel(`kernel void k(global int *a) { a[get_local_id(0)] = 1; }`, "", "k"), uint64(256), cltest.Handle(0)
		e.SetArgs(kernel, cltest.Zeros[int32](e, int(size)))
		cltest.Must(e.T, "clEnqueueNDRangeKernel", queue, kernel, 1, nil, &size, &size, 0, nil, &event)
		cltest.Must(e.T, "clFinish", queue)
		e.Own("clReleaseEvent", event)
		registers := cltest.Info[uint64](e.T, "clGetEventProfilingInfo", event, cl.ProfilingRegistersHEDDLE)
		occupancy := cltest.Info[uint64](e.T, "clGetEventProfilingInfo", event, cl.ProfilingOccupancyHEDDLE)
		if registers < 2 || registers > 32 || occupancy != 100 {
			e.T.Errorf("a tiny kernel has %d registers and fills %d%% of the GPU", registers, occupancy)
		}
	})
}
