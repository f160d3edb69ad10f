// Package roots finds the machine's devices, for every API that stands on the core.
package roots

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu"
	"github.com/heddle-cl/heddle/internal/device/gpu"
	"github.com/heddle-cl/heddle/internal/ranks"
	"github.com/heddle-cl/heddle/internal/settings"
)

// Found is the result of looking for one type of device.
type Found struct {
	Devices []device.Device
	// Err says why there are none.
	Err error
}

// CPU looks for the processor, once.
var CPU = sync.OnceValue(func() Found {
	d, err := cpu.Open()
	if err != nil {
		return Found{Err: err}
	}
	return Found{Devices: []device.Device{d}}
})

// gpuDriver is one vendor's. Listing its adapters starts it.
type gpuDriver struct {
	installed func() bool
	adapters  func() ([]gpu.Adapter, error)
}

// gpuDrivers gets each of its elements from a file of its own.
var gpuDrivers []gpuDriver

// GPUs looks for GPUs, once.
var GPUs = sync.OnceValue(func() Found {
	if !settings.GPU.Get() {
		return Found{Err: fmt.Errorf("%s is off", settings.GPU.Name)}
	}
	var found Found
	for _, driver := range gpuDrivers {
		adapters, err := driver.adapters()
		found.Err = errors.Join(found.Err, err)
		for _, adapter := range adapters {
			found.Devices = append(found.Devices, gpu.New(adapter))
		}
	}
	found.Devices = ranks.GPUs(found.Devices)
	return found
})

// MayHaveGPUs reports whether All could list a GPU. It starts no driver.
func MayHaveGPUs() bool {
	return settings.GPU.Get() && slices.ContainsFunc(settings.Devices.Get(), func(c settings.DeviceChoice) bool { return c.GPU }) &&
		slices.ContainsFunc(gpuDrivers, func(d gpuDriver) bool { return d.installed() })
}

// All lists the devices that the settings ask for. It looks for no others.
func All() []device.Device { return offered(GPUs) }

// WithoutGPUs is All for a caller that wants none. It starts no driver.
func WithoutGPUs() []device.Device { return offered(func() Found { return Found{} }) }

func offered(findGPUs func() Found) (devices []device.Device) {
	for _, wanted := range settings.Devices.Get() {
		find := CPU
		if wanted.GPU {
			find = findGPUs
		}
		for i, d := range find().Devices {
			if (wanted.Index == i || wanted.Index == settings.Every) && !slices.Contains(devices, d) {
				devices = append(devices, d)
			}
		}
	}
	return devices
}
