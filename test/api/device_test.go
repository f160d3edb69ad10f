package api_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func deviceText(e *cltest.Env, name cl.Enum) string {
	e.T.Helper()
	return cltest.InfoString(e.T, "clGetDeviceInfo", e.Device, name)
}

func TestWhatClientsRead(t *testing.T) {
	e := cltest.New(t)
	platformText := func(name cl.Enum) string { return cltest.InfoString(t, "clGetPlatformInfo", cltest.Platform(), name) }
	same(t, "platform", platformText(cl.PlatformName), "Heddle")
	same(t, "vendor", deviceText(e, cl.DeviceVendor), "Heddle")
	if id := cltest.Info[uint32](t, "clGetDeviceInfo", e.Device, cl.DeviceVendorID); slices.Contains([]uint32{0x8086, 0x1002, 0x10DE}, id) {
		t.Errorf("vendor id %#x is that of a GPU's maker", id)
	}
	for _, version := range []string{platformText(cl.PlatformVersion), deviceText(e, cl.DeviceVersion)} {
		if !regexp.MustCompile(`^OpenCL 3\.\d \S`).MatchString(version) {
			t.Errorf("version %q", version)
		}
	}
	all := platformText(cl.PlatformVersion) + platformText(cl.PlatformVendor) + deviceText(e, cl.DeviceVersion) +
		deviceText(e, cl.DeviceName) + deviceText(e, cl.DeviceOpenCLCVersion) + deviceText(e, cl.DriverVersion)
	if word := regexp.MustCompile(`(?i)pocl|beignet|clover|mesa|amd-app|iris`).FindString(all); word != "" {
		t.Errorf("clients would switch to work-arounds for %q", word)
	}
	for _, name := range []string{"byte_addressable_store", "global_int32_base_atomics", "local_int32_base_atomics", "int64_base_atomics"} {
		same(t, name, e.Supports("cl_khr_"+name), true)
	}
	same(t, "cl_intel_subgroups", e.Supports("cl_intel_subgroups"), false)
	for name, least := range map[cl.Enum]uint64{cl.DeviceLocalMemSize: 32 << 10, cl.DeviceMaxConstantBufferSize: 64 << 10} {
		if got := cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, name); got < least {
			t.Errorf("%v is %d, want at least %d", name, got, least)
		}
	}
}

func TestDriverVersionChangesWithTheBuild(t *testing.T) {
	folder := t.TempDir()
	library := cltest.InBuild("lib")
	core := filepath.Join(folder, "heddle/libheddle-core.so")
	tool(t, "install", "-D", filepath.Join(library, "heddle/libheddle-core.so"), core)
	tool(t, "cp", filepath.Join(library, "libheddle.so"), folder)
	version := func() string {
		output, err := cltest.Command(t, []string{"OCL_ICD_VENDORS=" + folder + "/libheddle.so"}, "clinfo", "--prop", "CL_DRIVER_VERSION").Output()
		if err != nil || len(output) == 0 {
			t.Fatalf("clinfo: %v, and %q", err, output)
		}
		return string(output)
	}
	first := version()
	same(t, "a second run", version(), first)
	if err := os.Chtimes(core, time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	if version() == first {
		t.Errorf("still %q with a newer core", first)
	}
}

func TestExtensionListsAgree(t *testing.T) {
	e := cltest.New(t)
	type nameVersion struct {
		_    uint32
		name [64]byte
	}
	var names []string
	for _, row := range cltest.InfoSlice[nameVersion](t, "clGetDeviceInfo", e.Device, cl.DeviceExtensionsWithVersion) {
		names = append(names, strings.TrimRight(string(row.name[:]), "\x00"))
	}
	sameItems(t, "extensions", names, strings.Fields(deviceText(e, cl.DeviceExtensions)))
}

func TestQueryRules(t *testing.T) {
	e := cltest.New(t)
	text, size := []byte("untouched"), uint64(0)
	expect(t, cl.InvalidValue, "clGetDeviceInfo", e.Device, cl.DeviceVendor, 6, text, nil)
	same(t, "after a refusal", string(text), "untouched")
	expect(t, cl.Success, "clGetDeviceInfo", e.Device, cl.DeviceVendor, 9, text, &size)
	same(t, "the answer", string(text), "Heddle\x00ed")
	same(t, "its size", size, 7)
	expect(t, cl.InvalidValue, "clGetDeviceInfo", e.Device, cl.ContextDevices, 0, nil, &size)
	expect(t, cl.InvalidValue, "clGetDeviceInfo", e.Device, cl.DeviceVendor, 64, uintptr(1<<46), nil) // nothing is mapped there
}

func TestDevicesAndContexts(t *testing.T) {
	e := cltest.New(t)
	platform, device := cltest.Platform(), handle(0)
	expect(t, cl.InvalidDeviceType, "clGetDeviceIDs", platform, 1<<20, 1, &device, nil)
	expect(t, cl.DeviceNotFound, "clGetDeviceIDs", platform, cl.DeviceTypeCustom, 1, &device, nil)
	expect(t, cl.InvalidValue, "clGetDeviceIDs", platform, cl.DeviceTypeAll, 0, &device, nil)
	expect(t, cl.InvalidValue, "clGetDeviceIDs", platform, cl.DeviceTypeAll, 1, nil, nil)

	properties := list(cl.ContextPlatform, uint64(platform))
	context := e.Own("clReleaseContext", cltest.MustCreate(t, "clCreateContext", properties, 2, []handle{e.Device, e.Device}, nil, nil))
	sameItems(t, "properties", cltest.InfoSlice[uint64](t, "clGetContextInfo", context, cl.ContextProperties), properties)
	sameItems(t, "devices", cltest.InfoSlice[handle](t, "clGetContextInfo", context, cl.ContextDevices), []handle{e.Device})
	refuse(t, cl.InvalidProperty, "clCreateContext", append(properties[:2:2], properties...), 1, &e.Device, nil, nil)
	refuse(t, cl.InvalidProperty, "clCreateContext", list(cl.MemSize, uint64(1)), 1, &e.Device, nil, nil)
	refuse(t, cl.InvalidValue, "clCreateContext", nil, 1, &e.Device, nil, &device)
	refuse(t, cl.InvalidDevice, "clCreateContext", nil, 2, []handle{e.Device, e.Queue}, nil, nil)
}

func TestQueueProperties(t *testing.T) {
	e := cltest.New(t)
	properties := list(cl.QueueProperties, cl.QueueProfilingEnable)
	q := e.Own("clReleaseCommandQueue", cltest.MustCreate(t, "clCreateCommandQueueWithProperties", e.Context, e.Device, properties))
	sameItems(t, "array", cltest.InfoSlice[uint64](t, "clGetCommandQueueInfo", q, cl.QueuePropertiesArray), properties)
	var old cl.QueueBits
	cltest.Must(t, "clSetCommandQueueProperty", q, cl.QueueOutOfOrderExecModeEnable, true, &old)
	same(t, "old bits", old, cl.QueueProfilingEnable)
	same(t, "new bits", cltest.Info[cl.QueueBits](t, "clGetCommandQueueInfo", q, cl.QueueProperties), old|cl.QueueOutOfOrderExecModeEnable)
	expect(t, cl.InvalidCommandQueue, "clGetCommandQueueInfo", q, cl.QueueSize, 0, nil, nil)
	refuse(t, cl.InvalidValue, "clCreateCommandQueue", e.Context, e.Device, cl.QueueOnDevice)
	for _, bad := range [][]uint64{
		list(cl.QueueProperties, cl.QueueOnDevice), list(cl.QueueProperties, uint64(1<<9)), list(cl.QueueSize, uint64(16)),
		list(cl.QueuePriorityKHR, uint64(3)), list(cl.MemSize, uint64(0)),
	} {
		refuse(t, cl.InvalidValue, "clCreateCommandQueueWithProperties", e.Context, e.Device, bad)
	}
}

func TestTimersShareTheProfilingClock(t *testing.T) {
	e := cltest.New(t)
	var device, host, later uint64
	cltest.Must(t, "clGetDeviceAndHostTimer", e.Device, &device, &host)
	q := e.NewQueue(cl.QueueProfilingEnable)
	event := enqueue(e, nil, "clEnqueueFillBuffer", q, cltest.Zeros[byte](e, 4096), []byte{1}, 1, 0, 4096)
	cltest.Must(t, "clWaitForEvents", 1, &event)
	cltest.Must(t, "clGetHostTimer", e.Device, &later)
	times := []uint64{device}
	for name := cl.ProfilingCommandQueued; name <= cl.ProfilingCommandComplete; name++ {
		times = append(times, cltest.Info[uint64](t, "clGetEventProfilingInfo", event, name))
	}
	if times = append(times, later); !slices.IsSorted(times) {
		t.Errorf("times out of order: %v", times)
	}
	plain := enqueue(e, nil, "clEnqueueMarkerWithWaitList", e.Queue)
	cltest.Must(t, "clFinish", e.Queue)
	expect(t, cl.ProfilingInfoNotAvailable, "clGetEventProfilingInfo", plain, cl.ProfilingCommandEnd, 0, nil, nil)
}

func TestPartitionChecks(t *testing.T) {
	e := cltest.NewOn(t, cl.DeviceTypeCPU)
	units := uint64(cltest.Info[uint32](t, "clGetDeviceInfo", e.Device, cl.DeviceMaxComputeUnits))
	for size, want := range map[uint64]cl.Code{0: cl.InvalidValue, units: cl.DevicePartitionFailed, units + 1: cl.InvalidDevicePartitionCount} {
		if units == 1 { // which offers no scheme at all
			want = cl.InvalidValue
		}
		expect(t, want, "clCreateSubDevices", e.Device, list(cl.DevicePartitionEqually, size), 0, nil, new(uint32))
	}
}
