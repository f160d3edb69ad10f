package core

import (
	"encoding/binary"
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// DirectLaunch is a launch that brings its own arguments, so that threads can share a Kernel.
type DirectLaunch struct {
	Range
	// Args is the argument block, in which memory is given by address. It is copied.
	Args []byte
	// LocalBytes is the size of the kernel's one argument of local memory, if it has one.
	LocalBytes uint64
	Concurrent bool
}

// LaunchDirectly is Launch without the kernel object's arguments.
func (q *Queue) LaunchDirectly(k *Kernel, l *DirectLaunch) (*Command, error) {
	t, err := q.targetOf(k)
	if err != nil {
		return nil, err
	}
	c := q.newCommand(device.OpLaunch)
	b := launchBuilder{Command: c, kernelObject: k, target: t, direct: true}
	b.bindBlock(l)
	return c.discardIf(b.finish())
}

func (b *launchBuilder) bindBlock(l *DirectLaunch) {
	k, launch := b.kernelObject, &b.work.Launch
	b.bytes = append(b.bytes, l.Args...)
	launch.Range, launch.Args, launch.Concurrent, launch.Memory = l.Range, b.bytes, l.Concurrent, &b.uses
	for _, i := range k.slots {
		if slot := &k.description.Args[i]; slot.Kind == abi.ArgLocal {
			launch.ArgLocalBytes, b.localBytes = (l.LocalBytes+abi.ArgBlockAlign-1)&^(abi.ArgBlockAlign-1), l.LocalBytes
		} else if b.bindPointer(binary.LittleEndian.Uint64(b.bytes[slot.Offset:]), i, slot) != nil {
			b.unbounded = true // Another thread has just freed it, and the kernel need not use it.
		}
	}
	b.summariseMemory()
	if b.target.device.Info().Checked {
		args := make([]argument, len(k.description.Args))
		for _, i := range k.slots {
			slot := &k.description.Args[i]
			args[i] = argument{localBytes: l.LocalBytes, isPointer: slot.Kind != abi.ArgLocal && binary.LittleEndian.Uint64(b.bytes[slot.Offset:]) != 0}
		}
		b.describeArgs(args, true)
	}
}

// Occupancy says how work-groups of a size fit a compute unit of the device. A concurrent
// DirectLaunch can have that many on each.
func (k *Kernel) Occupancy(d device.Device, items, localBytes uint64) (device.Occupant, error) {
	t, err := k.target(d)
	if err != nil {
		return device.Occupant{}, err
	}
	return t.occupancy(items, localBytes)
}

func (t *kernelTarget) occupancy(items, localBytes uint64) (device.Occupant, error) {
	if items > t.Limits().MaxGroupSize || localBytes > t.device.Info().LocalBytes || localBytes+t.description.LocalBytes > t.device.Info().LocalBytes {
		return device.Occupant{}, nil
	}
	if resident, ok := t.Kernel.(device.Resident); ok {
		return resident.Occupancy(items, localBytes)
	}
	return device.Occupant{Groups: 1, PrivateBytes: t.description.PrivateBytes}, nil
}

func (b *launchBuilder) checkOccupancy() error {
	r := &b.work.Launch.Range
	items := r.Local[0] * r.Local[1] * r.Local[2]
	groups, units := r.Global[0]*r.Global[1]*r.Global[2]/items, uint64(b.queue.device.Info().ComputeUnits)
	if groups <= units {
		return nil
	}
	fit, err := b.target.occupancy(items, b.localBytes)
	if err == nil && groups > fit.Groups*units {
		return fmt.Errorf("%w: %d work-groups cannot run at once, only %d", ErrGlobalSize, groups, fit.Groups*units)
	}
	return err
}
