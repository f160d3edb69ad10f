package gpu

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// documentedExtensions reads the table of docs/extensions.md, for the CPU and for a GPU.
func documentedExtensions(t testing.TB) (columns [2][]string) {
	page, err := os.ReadFile(filepath.Join(cltest.Root(), "docs/extensions.md"))
	if err != nil {
		t.Fatal(err)
	}
	name := regexp.MustCompile(`cl_\w+`)
	for _, row := range regexp.MustCompile("(?m)^\\| (`cl_.*?) \\| (.*?) \\| (.*?) \\|").FindAllStringSubmatch(string(page), -1) {
		for i, answer := range row[2:] {
			if answer != "no" {
				columns[i] = append(columns[i], name.FindAllString(row[1], -1)...)
			}
		}
	}
	return columns
}

func TestTableOfExtensionsIsTrue(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		for i, documented := range documentedExtensions(e.T) {
			device := devices(e.T, cl.DeviceTypeAll)[i]
			if i == 0 && cltest.Info[uint32](e.T, "clGetDeviceInfo", device, cl.DeviceMaxRealTimeComputeUnitsAMD) == 0 {
				documented = slices.DeleteFunc(documented, func(name string) bool { return name == "cl_heddle_real_time_queues" })
			}
			slices.Sort(documented)
			offered := strings.Fields(cltest.InfoString(e.T, "clGetDeviceInfo", device, cl.DeviceExtensions))
			same(e.T, "docs/extensions.md on the "+[]string{"CPU", "GPU"}[i], documented, offered)
		}
	})
}

func TestOnlyAskingForGPUsStartsTheDriver(t *testing.T) {
	cltest.InProcess(t, withStandIn(t), func(t *testing.T) {
		shared := strings.Fields(cltest.InfoString(t, "clGetPlatformInfo", cltest.Platform(), cl.PlatformExtensions))
		cltest.InfoString(t, "clGetPlatformInfo", cltest.Platform(), cl.PlatformVersion)
		cpu := together(t, devices(t, cl.DeviceTypeCPU)[0])[0]
		same(t, "the default device", devices(t, cl.DeviceTypeDefault), []cltest.Handle{cpu.Device})
		cpu.Run(cpu.Kernel("kernel void k(void) {}", "", "k"), []uint64{1}, nil)
		if cltest.Raw("stand_in_started") != 0 {
			t.Error("the driver has started")
		}
		gpu := &cltest.Env{T: t, Device: devices(t, cl.DeviceTypeGPU)[0]}
		if cltest.Raw("stand_in_started") == 0 {
			t.Error("the driver has not started")
		}
		ofCPU := strings.Fields(cltest.InfoString(t, "clGetDeviceInfo", cpu.Device, cl.DeviceExtensions))
		same(t, "the platform's extensions", shared, slices.DeleteFunc(ofCPU, func(name string) bool { return !gpu.Supports(name) }))
	})
}

func TestAttributesOfTheBoard(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		second := devices(e.T, cl.DeviceTypeGPU)[1]
		words := func(name cl.Enum) []uint32 { return cltest.InfoSlice[uint32](e.T, "clGetDeviceInfo", second, name) }
		for name, want := range map[cl.Enum][]uint32{
			cl.DevicePCIBusInfoKHR:                 {1, 0x41, 0, 0},
			cl.DeviceTopologyAMD:                   {cl.TopologyTypePCIe, 0, 0, 0, 0, 0x41 << 8},
			cl.DeviceGlobalMemChannelsAMD:          {16},
			cl.DeviceLocalMemSizePerComputeUnitAMD: {100 << 10},
			cl.DeviceLocalMemBanksAMD:              {32},
			cl.DeviceWavefrontWidthAMD:             {32},
			cl.DeviceAvailableAsyncQueuesAMD:       {3},
			cl.DeviceMaxRealTimeComputeQueuesAMD:   {0},
			cl.DeviceComputeCapabilityMajorNV:      {9},
			cl.DeviceComputeCapabilityMinorNV:      {0},
			cl.DeviceRegistersPerBlockNV:           {65536},
			cl.DeviceWarpSizeNV:                    {32},
			cl.DeviceGPUOverlapNV:                  {cl.True},
			cl.DeviceAsyncEngineCountNV:            {2},
			cl.DeviceIntegratedMemoryNV:            {cl.False},
			cl.DevicePCIDomainIDNV:                 {1},
			cl.DevicePCIBusIDNV:                    {0x41},
		} {
			same(e.T, name.String(), words(name), want)
		}
		free := func() uint64 {
			return cltest.InfoSlice[uint64](e.T, "clGetDeviceInfo", e.Device, cl.DeviceGlobalFreeMemoryAMD)[0]
		}
		before, buffer := free(), cltest.Zeros[byte](e, 8<<20)
		cltest.Must(e.T, "clEnqueueMakeResidentHEDDLE", e.Queue, 1, &buffer, true, 0, nil, nil)
		if taken := before - free(); taken < 8<<10 || taken > 10<<10 {
			e.T.Errorf("a resident buffer of 8 MiB takes %d KiB of the GPU", taken)
		}
	}, "HEDDLE_GPU_QUEUES=3")
}

func TestVisibleDevices(t *testing.T) {
	for setting, want := range map[string]string{"cpu": "cpu", "gpu:1, cpu": "gpu1 cpu", "gpu:1,gpu": "gpu1 gpu0", "gpu:7": ""} {
		t.Run(setting, func(t *testing.T) {
			cltest.InProcess(t, withStandIn(t, "HEDDLE_DEVICES="+setting), func(t *testing.T) {
				var names []string
				all := devices(t, cl.DeviceTypeAll)
				for _, device := range all {
					name := "cpu"
					if slices.Contains(devices(t, cl.DeviceTypeGPU), device) {
						name = fmt.Sprint("gpu", cltest.InfoSlice[byte](t, "clGetDeviceInfo", device, cl.DeviceUUID)[0]-1)
					}
					names = append(names, name)
				}
				same(t, "the devices", names, strings.Fields(want))
				same(t, "the default", devices(t, cl.DeviceTypeDefault), all[:min(len(all), 1)])
			})
		})
	}
}

func TestSettingsRestrictTheGPU(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		if e.Supports("cl_khr_fp64") {
			e.T.Error("doubles are offered")
		}
		kernel, local := e.Kernel(`kernel void k(global int *a) { *a = get_local_id(0); }`, "-cl-std=CL3.0", "k"), uint64(0)
		e.SetArgs(kernel, cltest.Zeros[int32](e, 1))
		same(e.T, "the largest work-group of the device and of a kernel", []uint64{
			cltest.Info[uint64](e.T, "clGetDeviceInfo", e.Device, cl.DeviceMaxWorkGroupSize),
			cltest.Info[uint64](e.T, "clGetKernelWorkGroupInfo", kernel, e.Device, cl.KernelWorkGroupSize),
		}, []uint64{48, 48})
		for _, global := range []uint64{100003, 1 << 20} {
			cltest.Must(e.T, "clGetKernelSuggestedLocalWorkSizeKHR", e.Queue, kernel, 1, nil, &global, &local)
			if local > 48 || global%local != 0 {
				e.T.Errorf("a local size of %d is suggested for %d", local, global)
			}
		}
	}, "HEDDLE_FP64=off", "HEDDLE_MAX_GROUP_SIZE=48", "HEDDLE_NON_UNIFORM=off")
}
