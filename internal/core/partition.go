package core

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/device"
)

// Partition lists the compute units of each sub-device that a split would make.
type Partition struct {
	parent device.Divisible
	units  [][]int
}

// Len returns the number of sub-devices.
func (p Partition) Len() int { return len(p.units) }

// Devices makes the sub-devices. They need no release.
func (p Partition) Devices() []device.Device {
	devices := make([]device.Device, len(p.units))
	for i, units := range p.units {
		devices[i] = p.parent.Part(units)
	}
	return devices
}

// CanPartition reports whether the device can be split.
func CanPartition(d device.Device) bool {
	_, ok := d.(device.Divisible)
	return ok && d.Info().ComputeUnits > 1
}

func newPartition(d device.Device) (Partition, error) {
	if !CanPartition(d) {
		return Partition{}, fmt.Errorf("%w: it cannot be partitioned", ErrUnsupported)
	}
	return Partition{parent: d.(device.Divisible)}, nil
}

// PartitionEqually splits a device into as many parts of one size as fit.
func PartitionEqually(d device.Device, size uint64) (Partition, error) {
	units := uint64(d.Info().ComputeUnits)
	if size == 0 || size > units {
		return Partition{}, fmt.Errorf("%w: %d compute units cannot be split into parts of %d", ErrValue, units, size)
	}
	counts := make([]uint64, units/size)
	for i := range counts {
		counts[i] = size
	}
	return PartitionByCounts(d, counts)
}

// PartitionByCounts splits a device into parts of the given sizes.
func PartitionByCounts(d device.Device, counts []uint64) (Partition, error) {
	p, err := newPartition(d)
	if err != nil {
		return p, err
	}
	next, units := uint64(0), uint64(d.Info().ComputeUnits)
	for _, count := range counts {
		if count == 0 || count > units-next {
			return Partition{}, fmt.Errorf("%w: %d compute units cannot be split into %v", ErrPartitionCount, units, counts)
		}
		part := make([]int, count)
		for i := range part {
			part[i] = int(next) + i
		}
		p.units, next = append(p.units, part), next+count
	}
	return p, nil
}

// Affinities lists the ways in which PartitionByAffinity splits the device, coarsest first.
func Affinities(d device.Device) (ways []device.Affinity) {
	for way := device.SameNode; way <= device.SameL1; way++ {
		if _, err := PartitionByAffinity(d, way); err == nil {
			ways = append(ways, way)
		}
	}
	return ways
}

// PartitionByAffinity splits a device into the sets of units that share a NUMA node or a cache.
func PartitionByAffinity(d device.Device, way device.Affinity) (Partition, error) {
	p, err := newPartition(d)
	if err != nil {
		return p, err
	}
	p.units = p.parent.Neighbours(way)
	if len(p.units) < 2 {
		return Partition{}, fmt.Errorf("%w: that affinity domain does not divide it", ErrUnsupported)
	}
	return p, nil
}
