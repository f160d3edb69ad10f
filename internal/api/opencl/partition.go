package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

// domainBit relies on the API and the core listing the domains in the same order.
func domainBit(way device.Affinity) uint64 { return cl.DeviceAffinityDomainNUMA << way }

func (d *computeDevice) affinityDomains() (domains uint64) {
	for _, way := range core.Affinities(d.core) {
		domains |= domainBit(way) | cl.DeviceAffinityDomainNextPartitionable
	}
	return domains
}

func (d *computeDevice) partitionSchemes() []uint64 {
	if !core.CanPartition(d.core) {
		return []uint64{0}
	}
	schemes := []uint64{uint64(cl.DevicePartitionEqually), uint64(cl.DevicePartitionByCounts)}
	if d.affinityDomains() != 0 {
		schemes = append(schemes, uint64(cl.DevicePartitionByAffinityDomain))
	}
	return schemes
}

var partitionInfo = deviceTable{
	{cl.DeviceParentDevice, func(d *computeDevice) value {
		if d.parent == nil {
			return uint64Of(0)
		}
		return uint64Of(d.parent.handle)
	}},
	{cl.DevicePartitionMaxSubDevices, func(d *computeDevice) value { return uint32Of(when(core.CanPartition(d.core), d.info.ComputeUnits)) }},
	{cl.DevicePartitionProperties, func(d *computeDevice) value { return bytesOf(d.partitionSchemes()) }},
	{cl.DevicePartitionAffinityDomain, func(d *computeDevice) value { return uint64Of(d.affinityDomains()) }},
	{cl.DevicePartitionType, func(d *computeDevice) value { return bytesOf(d.partition) }},
	{cl.DeviceReferenceCount, func(d *computeDevice) value { return uint32Of(d.references()) }},
}

// divide returns the partition, and the scheme as its sub-devices report it.
func (d *computeDevice) divide(p properties) (parts core.Partition, scheme []uint64, err error) {
	if p.first == nil {
		return parts, nil, isNull("properties")
	}
	switch p.at(0) {
	case uint64(cl.DevicePartitionEqually):
		scheme = p.prefix(3)
		parts, err = d.divideEqually(scheme[1])
	case uint64(cl.DevicePartitionByCounts):
		end := 1
		for p.at(end) != 0 {
			end++
		}
		scheme = append(p.prefix(end+1), 0)
		parts, err = core.PartitionByCounts(d.core, scheme[1:end])
		if end == 1 {
			err = fail(cl.InvalidDevicePartitionCount, "the list of counts is empty")
		}
	case uint64(cl.DevicePartitionByAffinityDomain):
		scheme = p.prefix(3)
		parts, err = d.divideByAffinity(&scheme[1])
	default:
		return parts, nil, unknownProperty(cl.InvalidValue, cl.Enum(p.at(0)))
	}
	if err == nil && scheme[len(scheme)-1] != 0 {
		err = fail(cl.InvalidValue, "properties must hold one scheme and then 0")
	}
	return parts, scheme, recode(err, core.ErrUnsupported, cl.InvalidValue)
}

func (d *computeDevice) divideEqually(size uint64) (core.Partition, error) {
	switch units := uint64(d.info.ComputeUnits); {
	case !core.CanPartition(d.core) || size < units:
		return core.PartitionEqually(d.core, size)
	case size == units:
		return core.Partition{}, fail(cl.DevicePartitionFailed, "a part of %d compute units would be the whole device", size)
	default:
		return core.Partition{}, fail(cl.InvalidDevicePartitionCount, "a part of %d compute units is more than the device's %d", size, units)
	}
}

// divideByAffinity replaces "the next partitionable domain" with the one that it took.
func (d *computeDevice) divideByAffinity(domain *uint64) (core.Partition, error) {
	for _, way := range core.Affinities(d.core) {
		if *domain == domainBit(way) || *domain == cl.DeviceAffinityDomainNextPartitionable {
			*domain = domainBit(way)
			return core.PartitionByAffinity(d.core, way)
		}
	}
	return core.Partition{}, fail(cl.InvalidValue, "the affinity domain %#x does not divide the device", *domain)
}

func clCreateSubDevices(inDevice deviceID, properties properties, outDevices results[deviceID]) error {
	parent, err := inDevice.get()
	if err != nil {
		return err
	}
	parts, scheme, err := parent.divide(properties)
	if err != nil {
		return err
	}
	if outDevices.first == nil {
		store(outDevices.countRet, uint32(parts.Len()))
		return nil
	}
	if int(outDevices.count) < parts.Len() {
		return fail(cl.InvalidValue, "there is room for %d sub-devices, and the scheme makes %d", outDevices.count, parts.Len())
	}
	made, err := resolveAll(parts.Devices(), func(inner device.Device) (deviceID, error) {
		d := newDevice(inner)
		d.parent, d.partition = parent, scheme
		parent.retainInternal()
		return published[deviceID](d)
	})
	outDevices.write(made)
	return err
}

// These fill the dispatch table's slots for cl_ext_device_fission, which the calls above replaced.

func clCreateSubDevicesEXT(inDevice deviceID, properties properties, outDevices results[deviceID]) error {
	return fail(cl.InvalidOperation, "cl_ext_device_fission is not supported; use clCreateSubDevices")
}

func clRetainDeviceEXT(device deviceID) error  { return clRetainDevice(device) }
func clReleaseDeviceEXT(device deviceID) error { return clReleaseDevice(device) }
