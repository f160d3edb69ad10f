package opencl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/api/trace"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
)

// traceSetting shows the value of a property, or the answer to a query, if it has a name.
func traceSetting(name cl.Enum, v uint64) (text string, named bool) {
	switch name {
	case cl.EventCommandType, cl.MemType, cl.MemAllocTypeINTEL, cl.SamplerAddressingMode, cl.SamplerFilterMode, cl.SamplerMipFilterMode,
		cl.KernelArgAddressQualifier, cl.KernelArgAccessQualifier, cl.SemaphoreExportHandleTypesKHR:
		return cl.Enum(v).String(), true
	case cl.DeviceType:
		return cl.DeviceTypeBits(v).String(), true
	case cl.QueueProperties, cl.DeviceQueueOnHostProperties, cl.DeviceQueueOnDeviceProperties:
		return cl.QueueBits(v).String(), true
	case cl.MemFlags:
		return cl.MemBits(v).String(), true
	case cl.ImageFormat:
		return traceFormat(image.Format{Order: image.Order(uint32(v)), Type: image.Type(v >> 32)}), true
	case cl.EventCommandExecutionStatus:
		return traceStatus(cl.Code(v)), true
	case cl.ProgramBuildStatus:
		return nameAt(-int64(int32(v)), "CL_BUILD_SUCCESS", "CL_BUILD_NONE", "CL_BUILD_ERROR", "CL_BUILD_IN_PROGRESS"), true
	case cl.SamplerNormalizedCoords, cl.ContextInteropUserSync, cl.QueueCountersHEDDLE, cl.MemDevicePrivateAddressEXT:
		return nameAt(int64(v), "CL_FALSE", "CL_TRUE"), true
	}
	return "", false
}

func nameAt(index int64, names ...string) string {
	if index < 0 || index >= int64(len(names)) {
		return fmt.Sprint(index)
	}
	return names[index]
}

func traceStatus(status cl.Code) string {
	if status < 0 {
		return status.String()
	}
	return nameAt(int64(status), "CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED", "CL_QUEUED")
}

func traceFormat(f image.Format) string {
	return fmt.Sprintf("{%v, %v}", cl.Enum(f.Order), cl.Enum(f.Type))
}

func (d imageDesc) traceInput() string {
	return fmt.Sprintf("{%v, width=%d, height=%d, depth=%d, array_size=%d, row_pitch=%d, slice_pitch=%d, num_mip_levels=%d, num_samples=%d, mem_object=%s}",
		cl.Enum(d.kind), d.width, d.height, d.depth, d.layers, d.rowPitch, d.slicePitch, d.levels, d.samples, traceValue(d.memObject))
}

func (r bufferRegion) traceInput() string {
	return fmt.Sprintf("{origin=%d, size=%d}", r.origin, r.size)
}

func (t triple) traceInput() string { return traceItems(t[:]) }

// listProperties have several values and then a zero.
var listProperties = []cl.Enum{cl.DevicePartitionByCounts, cl.SemaphoreDeviceHandleListKHR, cl.SemaphoreExportHandleTypesKHR}

func (p properties) traceInput() string {
	if p.first == nil {
		return "NULL"
	}
	var parts []string
	for i := 0; p.at(i) != 0 && i < trace.MostBytes; i++ {
		name := cl.Enum(p.at(i))
		var values []string
		for i++; slices.Contains(listProperties, name) && p.at(i) != 0 && i < trace.MostBytes; i++ {
			values = append(values, traceProperty(name, p.at(i)))
		}
		if values == nil {
			parts = append(parts, fmt.Sprintf("%v: %s", name, traceProperty(name, p.at(i))))
		} else {
			parts = append(parts, fmt.Sprintf("%v: [%s]", name, strings.Join(values, ", ")))
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func traceProperty(name cl.Enum, v uint64) string {
	if text, named := traceSetting(name, v); named {
		return text
	}
	return traceWord(v)
}
