package opencl

import (
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/settings"
)

type deviceID uintptr

type computeDevice struct {
	object
	core       device.Device
	info       *device.Info
	extensions []versioned
	parent     *computeDevice // held; nil for a root device
	partition  []uint64       // how parent was divided
}

func newDevice(inner device.Device) *computeDevice {
	d := &computeDevice{core: inner, info: inner.Info()}
	d.extensions = extensionsOf(d)
	return d
}

func (*computeDevice) noun() string { return "device" }

func (d *computeDevice) dispose() { d.parent.releaseInternal() }

func (id deviceID) get() (*computeDevice, error) {
	// A forked child has its parent's handles before it has asked for any.
	if cpuRoots(); find(uintptr(id)) == nil {
		roots()
	}
	return lookup[*computeDevice](uintptr(id), cl.InvalidDevice)
}

// among resolves a device that must be one of an object's.
func (id deviceID) among(devices []*computeDevice, owner string) (*computeDevice, error) {
	d, err := id.get()
	if err == nil && !slices.Contains(devices, d) {
		return nil, fail(cl.InvalidDevice, "the device is not one of the %s's", owner)
	}
	return d, err
}

var cpuPosesAsGPU = sync.OnceValue(func() bool { return settings.CPUType.Get() == "gpu" })

func (d *computeDevice) typeBits() cl.DeviceTypeBits {
	if d.info.Type == device.GPU || cpuPosesAsGPU() {
		return cl.DeviceTypeGPU
	}
	return cl.DeviceTypeCPU
}

// devicesOfType treats the first device as the default one.
func devicesOfType(wanted cl.DeviceTypeBits) ([]*computeDevice, error) {
	const known = cl.DeviceTypeDefault | cl.DeviceTypeCPU | cl.DeviceTypeGPU | cl.DeviceTypeAccelerator | cl.DeviceTypeCustom
	if wanted == 0 || wanted&^known != 0 && wanted&cl.DeviceTypeAll != cl.DeviceTypeAll {
		return nil, fail(cl.InvalidDeviceType, "%v is not a set of device types", wanted)
	}
	var found []*computeDevice
	for i, d := range rootsFor(wanted) {
		if wanted&(d.typeBits()|when(i == 0, cl.DeviceTypeDefault)) != 0 {
			found = append(found, d)
		}
	}
	if found == nil {
		return nil, fail(cl.DeviceNotFound, "there is no device of type %v%s", wanted, typeAdvice(wanted))
	}
	return found, nil
}

// typeAdvice names the setting that would give the CPU a type that no device has.
func typeAdvice(wanted cl.DeviceTypeBits) string {
	switch {
	case len(cpuRoots()) == 0:
	case wanted&cl.DeviceTypeGPU != 0:
		return "; " + settings.CPUType.Name + "=gpu presents the CPU as one"
	case wanted&cl.DeviceTypeCPU != 0:
		return ", since " + settings.CPUType.Name + "=gpu presents the CPU as a GPU"
	}
	return ""
}

func clGetDeviceIDs(platform platformID, deviceType cl.DeviceTypeBits, devices results[deviceID]) error {
	if err := platform.check(); err != nil {
		return err
	}
	if err := devices.check("devices"); err != nil {
		return err
	}
	found, err := devicesOfType(deviceType)
	devices.write(handlesOf[deviceID](found))
	return err
}

// A root device has no reference count.
func clRetainDevice(device deviceID) error {
	d, err := device.get()
	if err == nil && d.parent != nil {
		d.retain()
	}
	return err
}

func clReleaseDevice(device deviceID) error {
	d, err := device.get()
	if err != nil || d.parent == nil {
		return err
	}
	return d.release(cl.InvalidDevice)
}

// Every device reports its times on the host's clock.
func clGetDeviceAndHostTimer(id deviceID, deviceTimestamp, hostTimestamp *int64) error {
	if _, err := id.get(); err != nil {
		return err
	}
	if deviceTimestamp == nil || hostTimestamp == nil {
		return isNull("the place for a timestamp")
	}
	now := device.Now()
	*deviceTimestamp, *hostTimestamp = now, now
	return nil
}

func clGetHostTimer(device deviceID, hostTimestamp *int64) error {
	return clGetDeviceAndHostTimer(device, hostTimestamp, hostTimestamp)
}
