// Package roots finds the machine's devices, for every API that stands on the core.
package roots

import (
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu"
	"github.com/heddle-cl/heddle/internal/device/cuda"
	"github.com/heddle-cl/heddle/internal/ranks"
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

// GPUs looks for NVIDIA's GPUs, once.
var GPUs = sync.OnceValue(func() Found {
	devices, err := cuda.Devices()
	return Found{Devices: ranks.GPUs(devices), Err: err}
})

// All lists every device, the CPU first.
func All() []device.Device { return slices.Concat(CPU().Devices, GPUs().Devices) }
