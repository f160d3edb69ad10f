package cuda

import (
	"bytes"
	"unsafe"
)

// Device is one GPU.
type Device int32

// Attribute is a CUdevice_attribute.
type Attribute int

// The attributes that Heddle reads.
const (
	MaxBlockX               Attribute = 2
	MaxBlockY               Attribute = 3
	MaxBlockZ               Attribute = 4
	MaxPitch                Attribute = 11
	RegistersPerBlock       Attribute = 12
	ClockKHz                Attribute = 13
	TextureAlignment        Attribute = 14
	Multiprocessors         Attribute = 16
	KernelTimeout           Attribute = 17
	Integrated              Attribute = 18
	ECCEnabled              Attribute = 32
	PCIBus                  Attribute = 33
	PCIDevice               Attribute = 34
	MemoryBusBits           Attribute = 37
	L2Bytes                 Attribute = 38
	ThreadsPerProcessor     Attribute = 39
	CopyEngines             Attribute = 40
	PCIDomain               Attribute = 50
	TexturePitchAlignment   Attribute = 51
	MaxTextureRows          Attribute = 71
	MaxTexturePitch         Attribute = 72
	CapabilityMajor         Attribute = 75
	CapabilityMinor         Attribute = 76
	SharedBytesPerProcessor Attribute = 81
	MaxSharedBytesOptIn     Attribute = 97
)

// Devices lists the GPUs that the process may use.
func Devices() ([]Device, error) {
	var count int32
	if err := noContext.call(&cuDeviceGetCount, uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	devices := make([]Device, count)
	for i := range devices {
		if err := noContext.call(&cuDeviceGet, uintptr(unsafe.Pointer(&devices[i])), uintptr(i)); err != nil {
			return nil, err
		}
	}
	return devices, nil
}

// Name returns the product's name.
func (d Device) Name() (string, error) {
	var name [256]byte
	err := noContext.call(&cuDeviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(d))
	return cString(name[:]), err
}

func cString(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}

// UUID returns the identifier that nvidia-smi shows.
func (d Device) UUID() ([16]byte, error) {
	var id [16]byte
	err := noContext.call(&cuDeviceGetUUID, uintptr(unsafe.Pointer(&id)), uintptr(d))
	return id, err
}

// Attribute reads one property.
func (d Device) Attribute(a Attribute) (int, error) {
	var value int32
	err := noContext.call(&cuDeviceGetAttribute, uintptr(unsafe.Pointer(&value)), uintptr(a), uintptr(d))
	return int(value), err
}

// TotalBytes returns the size of the GPU's memory.
func (d Device) TotalBytes() (uint64, error) {
	var size uint64
	err := noContext.call(&cuDeviceTotalMem, uintptr(unsafe.Pointer(&size)), uintptr(d))
	return size, err
}

// Reaches reports whether d can address the memory of peer.
func (d Device) Reaches(peer Device) bool {
	var can int32
	err := noContext.call(&cuDeviceCanAccessPeer, uintptr(unsafe.Pointer(&can)), uintptr(d), uintptr(peer))
	return err == nil && can != 0
}

// Primary returns the context that all users of the GPU in this process share.
func (d Device) Primary() (Context, error) {
	var c Context
	err := noContext.call(&cuDevicePrimaryCtxRetain, uintptr(unsafe.Pointer(&c)), uintptr(d))
	return c, err
}

// EnablePeer lets c address the allocations of peer.
func (c Context) EnablePeer(peer Context) error {
	if err := c.call(&cuCtxEnablePeerAccess, uintptr(peer), 0); CodeOf(err) != peerAlreadyEnabled {
		return err
	}
	return nil
}
