package opencl

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/gpu"
	hardware "github.com/heddle-cl/heddle/internal/device/roots"
	"github.com/heddle-cl/heddle/internal/settings"
)

// Starting a GPU's driver takes long, and leaves a forked child without GPUs. So it waits until
// the application asks for a list of devices that could hold one.

// The root handles after the platform's.
const cpuRoot, firstGPURoot = 1, 2

// cpuRoots holds the CPU, if it is offered.
var cpuRoots = sync.OnceValue(func() (devices []*computeDevice) {
	if err := hardware.CPU().Err; err != nil && logFailures {
		fmt.Fprintf(os.Stderr, "heddle: no CPU device: %v\n", err)
	}
	for _, inner := range hardware.WithoutGPUs() {
		devices = append(devices, newRoot(inner, cpuRoot))
	}
	return devices
})

// roots holds all devices.
var roots = sync.OnceValue(func() (devices []*computeDevice) {
	cpus, next := cpuRoots(), firstGPURoot
	for _, inner := range hardware.All() {
		if inner.Info().Type != device.GPU {
			devices = append(devices, cpus...)
		} else if next < len(handles.roots) {
			devices = append(devices, newRoot(inner, next))
			next++
		}
	}
	return devices
})

func newRoot(inner device.Device, index int) *computeDevice {
	d := newDevice(inner)
	d.publishRoot(d, index)
	return d
}

// rootsFor returns a list that holds all devices of some types, and the default one first if that is among them.
func rootsFor(wanted cl.DeviceTypeBits) []*computeDevice {
	cpuIsDefault := len(cpuRoots()) > 0 && !settings.Devices.Get()[0].GPU
	if wanted&cl.DeviceTypeGPU != 0 || wanted&cl.DeviceTypeDefault != 0 && !cpuIsDefault {
		return roots()
	}
	return cpuRoots()
}

// possibleRoots is what the platform describes itself by. It has a specimen in place of any GPUs.
var possibleRoots = sync.OnceValue(func() []*computeDevice {
	if !hardware.MayHaveGPUs() {
		return cpuRoots()
	}
	return append(slices.Clone(cpuRoots()), newDevice(gpu.Specimen()))
})
