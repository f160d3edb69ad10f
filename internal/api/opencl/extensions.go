package opencl

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/device"
)

// apiExtensions lists the extensions that this package provides, each with what it needs
// of a device. Extensions of the kernel language come from the device itself.
var apiExtensions = []struct {
	name  string
	needs func(*computeDevice) bool
}{
	{"cl_khr_icd", always},
	{"cl_khr_create_command_queue", always},
	{"cl_khr_device_uuid", always},
	{"cl_khr_extended_versioning", always},
	{"cl_khr_suggested_local_work_size", always},
	{"cl_khr_command_buffer", always},
	{"cl_khr_command_buffer_mutable_dispatch", always},
	{"cl_khr_semaphore", always},
	{"cl_khr_external_semaphore", always},
	{"cl_khr_external_semaphore_opaque_fd", always},
	{"cl_khr_priority_hints", always},
	{"cl_khr_throttle_hints", always},
	{"cl_ext_buffer_device_address", always},
	{"cl_ext_cxx_for_opencl", (*computeDevice).hasLanguage20},
	{"cl_ext_immutable_memory_objects", always},
	{"cl_intel_global_variable_access", always},
	{"cl_intel_unified_shared_memory", (*computeDevice).hasSVM},
	{"cl_heddle_pointer_info", (*computeDevice).hasSVM},
	{"cl_amd_copy_buffer_p2p", always},
	{"cl_amd_device_attribute_query", always},
	{"cl_amd_event_callback", always},
	{"cl_khr_gl_sharing", always},
	{"cl_khr_gl_event", always},
	{"cl_khr_pci_bus_info", (*computeDevice).isCard},
	{"cl_nv_device_attribute_query", (*computeDevice).isCard},
	{"cl_heddle_counters", always},
	{"cl_heddle_residency", always},
	{"cl_heddle_signals", always},
	{"cl_heddle_real_time_queues", func(d *computeDevice) bool { return d.info.ReservableUnits > 0 }},
	{"cl_khr_spirv_extended_debug_info", (*computeDevice).hasIL},
	{"cl_khr_spirv_linkonce_odr", (*computeDevice).hasIL},
	{"cl_khr_spirv_no_integer_wrap_decoration", (*computeDevice).hasIL},
	{"cl_khr_spirv_queries", (*computeDevice).hasIL},
}

func always(*computeDevice) bool { return true }

func extensionVersion(name string) uint32 {
	switch name {
	case "cl_khr_command_buffer":
		return cl.Version(0, 9, 8)
	case "cl_khr_command_buffer_mutable_dispatch":
		return cl.Version(0, 9, 5)
	case "cl_khr_external_semaphore":
		return cl.Version(1, 0, 1)
	case "cl_ext_buffer_device_address":
		return cl.Version(1, 0, 2)
	case "cl_intel_global_variable_access":
		return cl.Version(0, 9, 0)
	case "cl_intel_unified_shared_memory":
		return cl.Version(1, 1, 0)
	case "cl_khr_integer_dot_product":
		return cl.Version(2, 0, 0)
	}
	return cl.Version(1, 0, 0)
}

func extensionsOf(d *computeDevice) []versioned {
	names := slices.Clone(d.info.Language.Extensions)
	for _, e := range apiExtensions {
		if e.needs(d) {
			names = append(names, e.name)
		}
	}
	slices.Sort(names)
	var extensions []versioned
	for _, name := range slices.Compact(names) {
		extensions = append(extensions, versioned{name, extensionVersion(name)})
	}
	return extensions
}

// Extensions names all that a device has in OpenCL, in order.
func Extensions(d device.Device) (names []string) {
	for _, e := range newDevice(d).extensions {
		names = append(names, e.name)
	}
	return names
}

// platformExtensions lists those that every device has.
func platformExtensions() []versioned {
	devices := possibleRoots()
	if len(devices) == 0 {
		return []versioned{{"cl_khr_icd", cl.Version(1, 0, 0)}}
	}
	shared := slices.Clone(devices[0].extensions)
	for _, d := range devices[1:] {
		shared = slices.DeleteFunc(shared, func(e versioned) bool { return !slices.Contains(d.extensions, e) })
	}
	return shared
}

// has reports whether the device offers an extension or an OpenCL C feature.
func (d *computeDevice) has(name string) bool {
	if strings.HasPrefix(name, "__") {
		return slices.Contains(d.info.Language.Features, name)
	}
	return slices.Contains(d.info.Language.Extensions, name) ||
		slices.ContainsFunc(d.extensions, func(e versioned) bool { return e.name == name })
}

func (d *computeDevice) hasImages() bool       { return d.has("__opencl_c_images") }
func (d *computeDevice) hasIL() bool           { return d.has("cl_khr_il_program") }
func (d *computeDevice) hasPipes() bool        { return d.has("__opencl_c_pipes") }
func (d *computeDevice) hasDeviceQueues() bool { return d.has("__opencl_c_device_enqueue") }
func (d *computeDevice) hasDoubles() bool      { return d.has("cl_khr_fp64") }
func (d *computeDevice) hasHalves() bool       { return d.has("cl_khr_fp16") }
