package core

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/checker"
	"github.com/heddle-cl/heddle/internal/device"
)

// describeArgs tells a checked launch what its arguments reach as it is enqueued.
func (b *launchBuilder) describeArgs(args []argument, indirect bool) {
	c, k := b.Command, b.kernelObject
	objects := make([]checker.Object, 0, len(args))
	reachesShared := indirect
	for i, arg := range args {
		reachesShared = reachesShared || arg.isPointer || arg.mem != nil && arg.mem.root().shared
		var object checker.Object
		slot := &k.description.Args[i]
		switch {
		case slot.Kind == abi.ArgLocal:
			object.Size = arg.localBytes
		case slot.Kind == abi.ArgImage && arg.mem != nil:
			layout := arg.mem.layout
			object = checker.Object{Image: layout, Storage: layout, StorageSize: layout.Bytes / layout.Format.PixelBytes()}
			if slot.Access == abi.AccessRead {
				object.State = checker.ReadOnly
			}
		case slot.Kind != abi.ArgGlobal && slot.Kind != abi.ArgConstant:
		case arg.isPointer:
			object = c.queue.context.describePointer(binary.LittleEndian.Uint64(c.bytes[slot.Offset:]))
		case arg.mem == nil:
		case slices.ContainsFunc(c.uses, func(u use) bool { return u.argument == i }):
			object = arg.mem.describe()
		default:
			object = checker.Object{Size: arg.mem.size, State: checker.Released}
		}
		object.Name = argumentName(i, slot)
		objects = append(objects, object)
	}
	if reachesShared {
		objects = append(objects, checker.Quarantined()...)
		for _, m := range c.queue.context.directory.all() {
			if address := m.addressIn(hostDomain); m.shared {
				objects = append(objects, checker.Object{Name: checker.SharedName(address), Address: address, Size: m.size})
			}
		}
	}
	c.checks = &checker.Launch{Kernel: k.description, Title: "kernel " + k.description.Title(), Objects: objects}
}

func argumentName(index int, slot *abi.Arg) string {
	if slot.Name == "" {
		return fmt.Sprint("argument ", index)
	}
	return "argument '" + slot.Name + "'"
}

func (c *Context) describePointer(address uint64) checker.Object {
	if m, offset := c.directory.find(address); m != nil {
		object := m.describe()
		object.Before = offset
		return object
	}
	for _, object := range checker.Quarantined() {
		object.Before = address - object.Address
		if object.Before < object.Size {
			return object
		}
	}
	return checker.Unbounded()
}

func (m *Mem) describe() checker.Object {
	s := m.storage
	object := checker.Object{
		Address: m.addressIn(hostDomain), Size: m.size, Storage: s, Origin: m.offset, StorageSize: s.size, Written: s.written,
	}
	for view := m; view != nil && !view.shared; view = view.parent {
		view.mu.Lock()
		for _, mapped := range view.mappings {
			start := view.offset + mapped.offset
			if mapped.written {
				s.written.Mark(start, mapped.size)
			}
			from, to := max(start, m.offset), min(start+mapped.size, m.offset+m.size)
			if from < to && to-from > object.MappedTo-object.MappedFrom {
				object.State, object.MappedFrom, object.MappedTo = checker.Mapped, from-m.offset, to-m.offset
			}
		}
		view.mu.Unlock()
	}
	if m.readOnly {
		object.State = checker.ReadOnly
	}
	return object
}

// markWritten records a use's writes, unless a checked kernel does that itself.
func markWritten(u use, d device.Device) {
	if u.access&writes != 0 && (u.argument < 0 || u.mem.kind != abi.ArgGlobal || !d.Info().Checked) {
		u.mem.storage.written.Mark(u.mem.offset+u.offset, u.size)
	}
}

// checkedBlock describes an enqueued block, whose captures lead to what its root can reach.
func (t *enqueueTree) checkedBlock(r *treeCommand, block *abi.Kernel) *checker.Launch {
	objects := []checker.Object{checker.Unbounded()}
	for i, size := range r.locals {
		objects = append(objects, checker.Object{Name: fmt.Sprint("local argument ", i), Size: size})
	}
	return &checker.Launch{
		Kernel: block, Title: "a block enqueued by " + t.checks.Title,
		Objects: append(objects, t.checks.Objects...),
	}
}
