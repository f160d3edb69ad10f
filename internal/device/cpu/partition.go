package cpu

import (
	"fmt"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu/pool"
)

// pinnedPools holds a pool for each list of processors that has had one, since
// a pool never ends.
var pinnedPools sync.Map

// pinnedPool returns threads that stay on one processor each. Waiting threads do
// not help them, since those may run on any processor.
func (d *Device) pinnedPool(processors []int) *pool.Pool {
	config := pool.Config{NontemporalBytes: d.nontemporalBytes()}
	for _, processor := range processors {
		config.Threads = append(config.Threads, []int{processor})
	}
	found, _ := pinnedPools.LoadOrStore(fmt.Sprint(processors), pool.New(config))
	return found.(*pool.Pool)
}

// Part returns a sub-device.
func (d *Device) Part(units []int) device.Device {
	part := &Device{info: d.info, request: d.request, system: d.system}
	part.info.Parent, part.info.ComputeUnits, part.info.ReservableUnits = d, uint32(len(units)), 0
	part.info.ParallelCommands = min(d.info.ParallelCommands, part.info.ComputeUnits)
	for _, unit := range units {
		part.processors = append(part.processors, d.processors[unit])
	}
	part.pool = d.pinnedPool(part.processors)
	return part
}

// Neighbours groups the compute units. It returns nil if Linux does not say how.
func (d *Device) Neighbours(way device.Affinity) [][]int {
	var nodes [][]int
	if way == device.SameNode {
		nodes = d.system.nodes(slices.Compact(slices.Clone(d.processors)))
	}
	var groups [][]int
	groupOf := map[string]int{}
	for unit, processor := range d.processors {
		var key string // equal for units that share the node or the cache
		if way == device.SameNode {
			key = fmt.Sprint(nodeOf(nodes, processor))
		} else {
			key = d.system.text(d.system.cacheFolder(processor, int(device.SameL1-way)+1) + "/shared_cpu_list")
		}
		if key == "" {
			return nil
		}
		if _, known := groupOf[key]; !known {
			groupOf[key], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[key]] = append(groups[groupOf[key]], unit)
	}
	return groups
}

// reserve takes compute units away from the device's pool, until release is called.
func (d *Device) reserve(count uint32) (own *pool.Pool, release func(), err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var units, processors []int
	for unit := len(d.processors) - 1; unit >= len(d.processors)-int(d.info.ReservableUnits) && len(units) < int(count); unit-- {
		if !slices.Contains(d.reserved, unit) {
			units, processors = append(units, unit), append(processors, d.processors[unit])
		}
	}
	if len(units) < int(count) {
		return nil, nil, fmt.Errorf("%w: %d compute units cannot be reserved, only %d", device.ErrResources, count, len(units))
	}
	if err := d.setReserved(slices.Concat(d.reserved, units)); err != nil {
		return nil, nil, err
	}
	d.reserved = append(d.reserved, units...)
	return d.pinnedPool(processors), func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.reserved = slices.DeleteFunc(d.reserved, func(unit int) bool { return slices.Contains(units, unit) })
		_ = d.setReserved(d.reserved) // the pool has started
	}, nil
}

func (d *Device) setReserved(units []int) error {
	processors := make([]int, len(units))
	for i, unit := range units {
		processors[i] = d.processors[unit]
	}
	return d.pool.Reserve(units, processors)
}
