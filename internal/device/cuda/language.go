package cuda

import "github.com/heddle-cl/heddle/internal/build"

// Language lists what programs for a GPU can use. A name goes in once it has passed its tests on one.
var Language = build.Language{
	Version: 300,
	Extensions: []string{
		"cl_khr_byte_addressable_store",
		"cl_khr_fp16",
		"cl_khr_fp64",
		"cl_khr_global_int32_base_atomics",
		"cl_khr_global_int32_extended_atomics",
		"cl_khr_int64_base_atomics",
		"cl_khr_int64_extended_atomics",
		"cl_khr_local_int32_base_atomics",
		"cl_khr_local_int32_extended_atomics",
		"cl_khr_subgroup_non_uniform_arithmetic",
	},
	Features: []string{
		"__opencl_c_atomic_order_acq_rel",
		"__opencl_c_atomic_order_seq_cst",
		"__opencl_c_atomic_scope_device",
		"__opencl_c_fp64",
		"__opencl_c_generic_address_space",
		"__opencl_c_int64",
		"__opencl_c_program_scope_global_variables",
		"__opencl_c_subgroups",
		"__opencl_c_work_group_collective_functions",
	},
}
