package gpu

import "github.com/heddle-cl/heddle/internal/device"

// Granularity is the driver's.
func (d *Device) Granularity() (uint64, error) {
	if err := d.open(); err != nil {
		return 0, err
	}
	size, err := d.context.RangeGranularity()
	return size, d.explain(err)
}

// Reserve takes addresses on the host and on every GPU.
func (d *Device) Reserve(size, alignment, hint uint64) (uint64, error) {
	if err := d.open(); err != nil {
		return 0, err
	}
	address, err := d.context.Reserve(size, alignment, hint)
	return address, d.explain(err)
}

// Unreserve gives them back.
func (d *Device) Unreserve(address, size uint64) error {
	return d.explain(d.context.Unreserve(address, size))
}

// NewPhysical takes memory from the driver, and not from the pool.
func (d *Device) NewPhysical(size uint64) (device.Physical, error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	memory, err := d.context.NewPhysical(size)
	return memory, d.explain(err)
}

// Protect also serves for the memory of a peer.
func (d *Device) Protect(address, size uint64, access device.Access) error {
	if err := d.open(); err != nil {
		return err
	}
	return d.explain(d.context.Protect(address, size, access))
}
