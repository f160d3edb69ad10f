package gpu

import "github.com/heddle-cl/heddle/internal/device"

// Board describes the GPU's hardware.
func (d *Device) Board() *device.Board { return &d.properties.Board }

// FreeBytes counts the pool's idle memory as free.
func (d *Device) FreeBytes() (uint64, error) {
	if err := d.open(); err != nil {
		return 0, err
	}
	free, err := d.context.FreeBytes()
	return free + d.memory.idleSize(), d.explain(err)
}

// Reaches reports whether peer is this GPU, or one whose memory it can address.
func (d *Device) Reaches(peer device.Device) bool {
	other, ok := peer.(*Device)
	return ok && (other == d || d.adapter.Reaches(other.adapter))
}

// Connect maps a peer's memory into the GPU's address space.
func (d *Device) Connect(peer device.Device) bool {
	if !d.Reaches(peer) {
		return false
	}
	other := peer.(*Device)
	return other == d || d.open() == nil && other.open() == nil && d.context.EnablePeer(other.context) == nil
}
