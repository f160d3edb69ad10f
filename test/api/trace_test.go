package api_test

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func TestTraceGivesValuesTheirNames(t *testing.T) {
	trace := cltest.InProcess(t, []string{"HEDDLE_TRACE=1"}, func(t *testing.T) {
		e := cltest.NewOn(t, cl.DeviceTypeCPU)
		cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceType)
		cltest.MustCreate(t, "clCreateSamplerWithProperties", e.Context, list(cl.SamplerFilterMode, cl.FilterLinear))
		picture := cltest.MustCreate(t, "clCreateImage", e.Context, 0, []cl.Enum{cl.OrderRG, cl.Float}, sizes{uint64(cl.MemObjectImage2D), 5, 3, 0, 0, 0, 0, 0, 0}, nil)
		cltest.MustCreate(t, "clEnqueueMapImage", e.Queue, picture, true, cl.MapRead, sizes{0, 0, 0}, sizes{5, 3, 1}, new(uint64), nil, 0, nil, nil)
		cltest.Call("clCreateSubDevices", e.Device, sizes{uint64(cl.DevicePartitionByCounts), 1, 9999, 0, 0}, 0, nil, new(uint32))
		e.SetArgs(e.Kernel("kernel void k(float x, short2 y) {}", "", "k"), float32(1.5), [2]int16{-1, 2})
		gate := newUserEvent(e)
		statusOf(t, gate)
		cltest.Must(t, "clSetUserEventStatus", gate, cl.Complete)
	})
	for _, want := range []string{
		"-> CL_DEVICE_TYPE_CPU", "{CL_SAMPLER_FILTER_MODE: CL_FILTER_LINEAR}", "image_format={CL_RG, CL_FLOAT}",
		"{CL_MEM_OBJECT_IMAGE2D, width=5, height=3,", "region=[5, 3, 1]", "-> image_row_pitch=40", "{CL_DEVICE_PARTITION_BY_COUNTS: [1, 9999]}",
		"arg_value=&1.5", "arg_value=&[-1, 2]", "-> CL_SUBMITTED", "execution_status=CL_COMPLETE",
	} {
		if !strings.Contains(trace, want) {
			t.Errorf("the trace lacks %q", want)
		}
	}
}
