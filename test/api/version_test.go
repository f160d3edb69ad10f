package api_test

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func TestWhatVersion31Requires(t *testing.T) {
	e := cltest.New(t)
	same(t, "the device's version", cltest.Info[uint32](t, "clGetDeviceInfo", e.Device, cl.DeviceNumericVersion), cl.Version(3, 1, 0))
	same(t, "SPIR-V 1.4", strings.Contains(deviceText(e, cl.DeviceILVersion), "SPIR-V_1.4"), true)
	for promoted := range strings.FieldsSeq(`device_uuid extended_bit_ops integer_dot_product spirv_queries suggested_local_work_size
		subgroup_extended_types subgroup_rotate subgroup_shuffle subgroup_shuffle_relative`) {
		same(t, promoted, e.Supports("cl_khr_"+promoted), true)
	}
	k := e.Kernel(`kernel void k(global uint *out, local int *unused) {
		uint id = get_sub_group_local_id();
		uint all[] = {
			__OPENCL_VERSION__, __OPENCL_C_VERSION__, bit_reverse(1u << 30), dot((uchar4)(1, 2, 3, 4), (uchar4)(10)),
			sub_group_shuffle(id + 5, 1), sub_group_shuffle_xor((char)id, 1), sub_group_broadcast((ushort2)(id, 9), 0).y,
		};
		if (get_global_id(0) == 0) for (int i = 0; i < 7; i++) out[i] = all[i];
	}`, "-cl-std=CL3.1", "k")
	out := cltest.Zeros[uint32](e, 7)
	e.Run(k, sizes{64}, sizes{64}, out, cltest.Local(0))
	sameItems(t, "the results", cltest.Read[uint32](e, out), []uint32{310, 310, 2, 100, 6, 1, 9})
}

func TestReportingAnOlderVersion(t *testing.T) {
	for _, version := range []string{"3.0", "1.2"} {
		t.Run(version, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_OPENCL_VERSION=" + version}, func(t *testing.T) {
				e := cltest.New(t)
				same(t, "the device", strings.Fields(deviceText(e, cl.DeviceVersion))[1], version)
				same(t, "the platform", strings.Fields(cltest.InfoString(t, "clGetPlatformInfo", cltest.Platform(), cl.PlatformVersion))[1], version)
			})
		})
	}
}
