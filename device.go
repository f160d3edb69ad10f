package heddle

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/roots"
)

// Kind is a kind of device.
type Kind string

// The kinds.
const (
	CPU Kind = "cpu"
	GPU Kind = "gpu"
)

// Device describes a processor that runs kernels. Sizes of memory are in bytes.
type Device struct {
	Name         string   `json:"name"`
	Kind         Kind     `json:"kind"`
	ComputeUnits int      `json:"compute_units"`
	MaxGroupSize int      `json:"max_group_size"`
	Memory       int      `json:"memory"`
	MaxBuffer    int      `json:"max_buffer"`
	LocalMemory  int      `json:"local_memory"`
	Extensions   []string `json:"extensions"`

	device device.Device
}

// Devices lists the machine's devices, the CPU first.
func Devices() []Device {
	var all []Device
	for _, d := range roots.All() {
		all = append(all, describe(d))
	}
	return all
}

func describe(d device.Device) Device {
	info := d.Info()
	kind := CPU
	if info.Type == device.GPU {
		kind = GPU
	}
	return Device{
		Name: info.Name, Kind: kind, ComputeUnits: int(info.ComputeUnits), MaxGroupSize: int(info.MaxGroupSize),
		Memory: int(info.GlobalBytes), MaxBuffer: int(info.MaxAllocBytes), LocalMemory: int(info.LocalBytes),
		Extensions: append([]string(nil), info.Language.Extensions...), device: d,
	}
}

// Open opens a queue on the first device of a kind.
func Open(kind Kind) (*Queue, error) {
	for _, d := range Devices() {
		if d.Kind == kind {
			return d.Open()
		}
	}
	return nil, fmt.Errorf("%w: found no %s; `heddle doctor` says why", ErrNoDevice, kind)
}

// Open opens a queue on the device.
func (d Device) Open() (*Queue, error) {
	queues, err := OpenShared(d)
	if err != nil {
		return nil, err
	}
	return queues[0], nil
}
