package api_test

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func matchesIn(t *testing.T, path, pattern string) [][]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(cltest.Root(), path))
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1)
	if err != nil || matches == nil {
		t.Fatalf("%s has nothing like %s (%v)", path, pattern, err)
	}
	return matches
}

func TestHeader(t *testing.T) {
	for _, m := range matchesIn(t, "include/CL/cl_heddle.h", `#define (CL_\w+) (0x\w+)`) {
		value, _ := strconv.ParseUint(m[2], 0, 32)
		same(t, "the name of "+m[2], cl.Enum(value).String(), m[1])
	}
	runHost(t, "header", nil, 0)
}

func TestAttributesOfAMDOnTheCPU(t *testing.T) {
	e := cltest.NewOn(t, cl.DeviceTypeCPU)
	size := func(name cl.Enum) uint64 { return cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, name) }
	same(t, "board", deviceText(e, cl.DeviceBoardNameAMD), deviceText(e, cl.DeviceName))
	same(t, "wavefront", uint64(cltest.Info[uint32](t, "clGetDeviceInfo", e.Device, cl.DeviceWavefrontWidthAMD)), size(cl.DevicePreferredWorkGroupSizeMultiple))
	if free := cltest.InfoSlice[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceGlobalFreeMemoryAMD); free[1] == 0 || free[1] > free[0] || free[0]<<10 > size(cl.DeviceGlobalMemSize) {
		t.Errorf("free KiB: %v", free)
	}
	var now uint64
	cltest.Must(t, "clGetHostTimer", e.Device, &now)
	if date := time.Unix(0, int64(now+size(cl.DeviceProfilingTimerOffsetAMD))); time.Since(date).Abs() > time.Minute {
		t.Errorf("the timer and its offset make it %v", date)
	}
	for _, name := range []cl.Enum{cl.DevicePCIeIDAMD, cl.DeviceGlobalMemChannelsAMD, cl.DeviceLocalMemBanksAMD, cl.DevicePCIBusInfoKHR, cl.DeviceWarpSizeNV} {
		expect(t, cl.InvalidValue, "clGetDeviceInfo", e.Device, name, 0, nil, new(uint64))
	}
}

func TestKernelsWrittenForAMD(t *testing.T) {
	printed := cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		out := cltest.Zeros[float64](e, 1)
		e.Run(e.Kernel(`
			#if defined cl_amd_fp64 && defined cl_amd_printf
			#pragma OPENCL EXTENSION cl_amd_fp64 : enable
			#pragma OPENCL EXTENSION cl_amd_printf : enable
			kernel void k(global double *out) { *out = sqrt(*out + 2); printf("%.12f\n", *out); }
			#endif`, "-cl-std=CL1.1 -Werror", "k"), sizes{1}, nil, out)
		sameItems(t, "the root", cltest.Read[float64](e, out), []float64{math.Sqrt2})
	})
	same(t, "the output", printed, "1.414213562373\n")
}

func TestQueuesWithHints(t *testing.T) {
	e := cltest.New(t)
	const create, items = "clCreateCommandQueueWithPropertiesKHR", 1 << 16
	k, a, runs := e.Kernel(addSource, "", "add"), cltest.Zeros[int32](e, items), int32(0)
	for _, hint := range []cl.Enum{cl.QueuePriorityKHR, cl.QueueThrottleKHR} {
		for _, level := range []uint64{cl.HintHigh, cl.HintMedium, cl.HintLow} {
			e.Queue = e.Own("clReleaseCommandQueue", cltest.MustCreate(t, create, e.Context, e.Device, list(hint, level)))
			sameItems(t, "the properties", cltest.InfoSlice[uint64](t, "clGetCommandQueueInfo", e.Queue, cl.QueuePropertiesArray), list(hint, level))
			e.Run(k, sizes{items}, nil, a, int32(1))
			runs++
			same(t, "every sum is right", slices.Equal(cltest.Read[int32](e, a), slices.Repeat([]int32{runs}, items)), true)
		}
		refuse(t, cl.InvalidValue, create, e.Context, e.Device, list(hint, uint64(cl.HintHigh|cl.HintLow)))
	}
}
