package cpu

import (
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/target"
)

// language lists what programs for the CPU can use. A name goes in once it passes its tests.
func language(t *target.Target) *build.Language {
	return device.NewLanguage([]string{
		"__opencl_c_device_enqueue",
		"__opencl_c_ext_fp16_global_atomic_add",
		"__opencl_c_ext_fp16_local_atomic_add",
	}, t.SubGroupSizes.List()...)
}
