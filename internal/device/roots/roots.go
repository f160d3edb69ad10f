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

// gpuDrivers lists the GPUs of each vendor. Each is added by a file of its own.
var gpuDrivers []func() ([]gpu.Adapter, error)

// GPUs looks for GPUs, once.
var GPUs = sync.OnceValue(func() Found {
	if !settings.GPU.Get() {
		return Found{Err: fmt.Errorf("%s is off", settings.GPU.Name)}
	}
	var found Found
	for _, list := range gpuDrivers {
		adapters, err := list()
		found.Err = errors.Join(found.Err, err)
		for _, adapter := range adapters {
			found.Devices = append(found.Devices, gpu.New(adapter))
		}
	}
	found.Devices = ranks.GPUs(found.Devices)
	return found
})

// All lists the devices that the settings ask for. It looks for no others.
func All() (devices []device.Device) {
	for _, wanted := range settings.Devices.Get() {
		find := CPU
		if wanted.GPU {
			find = GPUs
		}
		for i, d := range find().Devices {
			if (wanted.Index == i || wanted.Index == settings.Every) && !slices.Contains(devices, d) {
				devices = append(devices, d)
			}
		}
	}
	return devices
}
