package gpu

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/round"
)

// idleMirroredBytes is how much freed memory each of those pools keeps.
const idleMirroredBytes = 64 << 20

// mirroredPools holds a pool for each list of peers that has been asked for. Mapping memory for a
// peer takes time, and touches a GPU that other contexts may have no business with.
type mirroredPools struct {
	mu    sync.Mutex
	pools []mirroredPool
}

type mirroredPool struct {
	*pool
	peers []Adapter
}

// AllocShared returns an address that has memory behind it both on the GPU and on the host. The
// two are separate, and copies between them are the caller's to make.
func (d *Device) AllocShared(size uint64, peers []device.Device) (device.Memory, error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	adapters := make([]Adapter, len(peers))
	for i, peer := range peers {
		other := peer.(*Device)
		if err := other.open(); err != nil {
			return nil, err
		}
		adapters[i] = other.adapter
	}
	p, err := d.mirroredPoolFor(adapters)
	if err != nil {
		return nil, d.explain(err)
	}
	return d.take(p, size)
}

func (d *Device) mirroredPoolFor(peers []Adapter) (*pool, error) {
	d.mirrored.mu.Lock()
	defer d.mirrored.mu.Unlock()
	for _, p := range d.mirrored.pools {
		if slices.Equal(p.peers, peers) {
			return p.pool, nil
		}
	}
	granule, err := d.context.RangeGranularity()
	if err != nil {
		return nil, err
	}
	p := d.newPool(
		func(size uint64) (uint64, error) { return d.mapMirrored(round.Up(size, granule), peers) },
		func(address, size uint64) error { return d.unmapMirrored(address, round.Up(size, granule)) },
		idleMirroredBytes)
	d.mirrored.pools = append(d.mirrored.pools, mirroredPool{p, peers})
	return p, nil
}

// mapMirrored puts host memory in the hole that the driver leaves in the host's address space for
// an allocation on the GPU.
func (d *Device) mapMirrored(size uint64, peers []Adapter) (uint64, error) {
	address, err := d.context.AllocRange(size, peers)
	if errors.Is(err, device.ErrOutOfMemory) {
		d.memory.trim()
		address, err = d.context.AllocRange(size, peers)
	}
	if err != nil {
		return 0, err
	}
	if err := remap(address, size, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		_ = d.context.FreeRange(address, size) // the first error is the cause
		return 0, fmt.Errorf("%w: %w", device.ErrOutOfMemory, err)
	}
	return address, nil
}

func (d *Device) unmapMirrored(address, size uint64) error {
	if err := remap(address, size, unix.PROT_NONE); err != nil {
		return err
	}
	return d.context.FreeRange(address, size)
}

func remap(address, size uint64, protection int) error {
	_, err := unix.MmapPtr(-1, 0, pointerTo(address), uintptr(size), protection, unix.MAP_FIXED|unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	return err
}
