package cpu_test

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

const localSizeSource = `kernel void size(global uint *out) { out[get_global_id(0)] = get_local_size(0); }`

func TestLargestGroupSetting(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_MAX_GROUP_SIZE=8"}, func(t *testing.T) {
		e := cltest.New(t)
		k, out := e.Kernel(localSizeSource, "", "size"), cltest.Zeros[uint32](e, 4096)
		ofDevice := cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceMaxWorkGroupSize)
		ofKernel := cltest.Info[uint64](t, "clGetKernelWorkGroupInfo", k, e.Device, cl.KernelWorkGroupSize)
		e.Run(k, sizes(4096), nil, out)
		if chosen := cltest.Read[uint32](e, out)[0]; ofDevice != 8 || ofKernel != 8 || chosen != 8 {
			t.Errorf("the device takes %d, the kernel %d, and the launch had %d", ofDevice, ofKernel, chosen)
		}
		if code := e.Launch(k, nil, sizes(16, 4), sizes(4, 4)); code != cl.InvalidWorkGroupSize {
			t.Errorf("a larger group gave %v", code)
		}
	})
}

func TestNonUniformGroupsCanBeTurnedOff(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_NON_UNIFORM=off"}, func(t *testing.T) {
		e := cltest.New(t)
		const prime = 1009
		k, out := e.Kernel(localSizeSource, "-cl-std=CL3.0", "size"), cltest.Zeros[uint32](e, prime)
		e.Run(k, sizes(prime), nil, out)
		wantEach(t, "local sizes", cltest.Read[uint32](e, out), func(int) uint32 { return 1 })
		offered := cltest.Info[uint32](t, "clGetDeviceInfo", e.Device, cl.DeviceNonUniformWorkGroupSupport)
		if code := e.Launch(k, nil, sizes(prime), sizes(16)); offered != cl.False || code != cl.InvalidWorkGroupSize {
			t.Errorf("the device reports %d, and the launch gave %v", offered, code)
		}
	})
}

func TestDoublesCanBeTurnedOff(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_FP64=off"}, func(t *testing.T) {
		e := cltest.New(t)
		if e.Supports("cl_khr_fp64") || cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceDoubleFPConfig) != 0 {
			t.Error("the device still offers doubles")
		}
		for _, options := range []string{"", "-cl-std=CL3.0"} {
			if code, _ := e.TryBuild(e.Source("kernel void k(global double *d) { *d = 1; }"), options); code != cl.BuildProgramFailure {
				t.Errorf("a program with doubles and the options %q gave %v", options, code)
			}
			out := cltest.Zeros[float32](e, 1)
			e.Run(e.Kernel("kernel void k(global float *f) { *f = pow(*f + 2.0f, 3.0f); }", options, "k"), sizes(1), nil, out)
			wantEach(t, "the power", cltest.Read[float32](e, out), func(int) float32 { return 8 })
		}
	})
}

func TestPoolSizeBoundsWhatReleasedBuffersKeep(t *testing.T) {
	const sizeKiB = 32 << 10
	for setting, keeps := range map[string]bool{"1M": false, "64M": true} {
		t.Run(setting, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_CPU_POOL_SIZE=" + setting}, func(t *testing.T) {
				e := cltest.New(t)
				buffer := cltest.MustCreate(t, "clCreateBuffer", e.Context, 0, sizeKiB<<10, nil)
				cltest.Must(t, "clEnqueueFillBuffer", e.Queue, buffer, []byte{1}, 1, 0, sizeKiB<<10, 0, nil, nil)
				cltest.Must(t, "clFinish", e.Queue)
				before := processStatus("RssAnon")
				cltest.Must(t, "clReleaseMemObject", buffer)
				if freed := before - processStatus("RssAnon"); (freed < sizeKiB/2) != keeps {
					t.Errorf("the release gave back %d KiB", freed)
				}
			})
		})
	}
}

func TestMemorySettings(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_CPU_MEMORY=300M", "HEDDLE_CPU_LOCAL_MEMORY=2M"}, func(t *testing.T) {
		e := cltest.New(t)
		if size := cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceGlobalMemSize); size != 300<<20 {
			t.Errorf("the device has %d bytes", size)
		}
		if _, code := cltest.Create("clCreateBuffer", e.Context, 0, 151<<20, nil); code != cl.InvalidBufferSize {
			t.Errorf("a buffer of over half the memory gave %v", code)
		}
		k := e.Kernel(`kernel void mirror(global int *out, local int *slots) {
			slots[get_local_id(0) * 32768 + 32767] = get_local_id(0);
			barrier(CLK_LOCAL_MEM_FENCE);
			out[get_local_id(0)] = slots[(15 - get_local_id(0)) * 32768 + 32767];
		}`, "", "mirror")
		out := cltest.Zeros[int32](e, 16)
		e.Run(k, sizes(16), sizes(16), out, cltest.Local(2<<20))
		wantEach(t, "values", cltest.Read[int32](e, out), func(i int) int32 { return int32(15 - i) })
		e.SetArgs(k, out, cltest.Local(2<<20+1))
		if code := e.Launch(k, nil, sizes(16), sizes(16)); code != cl.OutOfResources {
			t.Errorf("one byte more gave %v", code)
		}
	})
}
