package cpu

import (
	"sync"

	"github.com/heddle-cl/heddle/internal/build"
)

// language lists what programs for the CPU can use. A name goes in once it passes its tests.
var language = sync.OnceValue(func() *build.Language {
	return &build.Language{
		Version: 300,
		Extensions: []string{
			"cl_intel_concurrent_dispatch",
			"cl_khr_byte_addressable_store",
			"cl_khr_fp64",
			"cl_khr_global_int32_base_atomics",
			"cl_khr_global_int32_extended_atomics",
			"cl_khr_il_program",
			"cl_khr_int64_base_atomics",
			"cl_khr_int64_extended_atomics",
			"cl_khr_local_int32_base_atomics",
			"cl_khr_local_int32_extended_atomics",
		},
		Features: []string{
			"__opencl_c_device_enqueue",
			"__opencl_c_fp64",
			"__opencl_c_generic_address_space",
			"__opencl_c_int64",
			"__opencl_c_pipes",
			"__opencl_c_program_scope_global_variables",
		},
	}
})
