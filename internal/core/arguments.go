package core

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// bindArgs gives the command its own argument block, and references to the
// memory that the block names. Later calls to the kernel object do not affect it.
func (b *launchBuilder) bindArgs(checked bool) error {
	k := b.kernelObject
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := k.checkSet(); err != nil {
		return err
	}
	b.bytes = append(b.bytes, k.block...)
	launch := &b.work.Launch
	launch.Args, launch.Concurrent, launch.Memory = b.bytes, k.concurrent, &b.uses
	b.indirect = k.indirect
	for _, i := range k.slots {
		arg, slot := &k.args[i], &k.description.Args[i]
		switch {
		case slot.Kind == abi.ArgLocal:
			binary.LittleEndian.PutUint64(b.bytes[slot.Offset:], launch.ArgLocalBytes)
			launch.ArgLocalBytes += (arg.localBytes + abi.ArgBlockAlign - 1) &^ (abi.ArgBlockAlign - 1)
			b.localBytes += arg.localBytes
		case arg.mem != nil:
			address, err := b.bindMem(arg.mem, i, slot)
			if checked && arg.mem.kind == abi.ArgGlobal && errors.Is(err, ErrReleased) {
				continue // the kernel will say where it uses the buffer
			}
			if err != nil {
				return fmt.Errorf("argument %d of kernel %s: %w", i, k.description.Name, err)
			}
			binary.LittleEndian.PutUint64(b.bytes[slot.Offset:], address)
		case arg.isPointer:
			if err := b.bindPointer(binary.LittleEndian.Uint64(b.bytes[slot.Offset:]), i, slot); err != nil {
				return fmt.Errorf("argument %d of kernel %s: %w", i, k.description.Name, err)
			}
		}
	}
	b.summariseMemory()
	if checked {
		b.describeArgs(k.args, k.indirect)
	}
	return nil
}

// summariseMemory tells the device how large the arguments' objects are, and whether they overlap.
// Indirect access changes neither: the compiler does not rely on them in a kernel that finds pointers
// elsewhere, whether or not the application has declared that.
func (b *launchBuilder) summariseMemory() {
	launch := &b.work.Launch
	launch.Disjoint, launch.Separate, launch.Padded = false, 0, !b.unbounded
	if b.unbounded {
		launch.LargestMemory = math.MaxUint64
		return
	}
	coherent := false
	for i := range b.uses {
		m := b.uses[i].mem
		launch.LargestMemory = max(launch.LargestMemory, m.size)
		launch.Padded = launch.Padded && m.isPadded(b.uses[i].domain)
		coherent = coherent || m.root().coherent
	}
	// The host may be watching the kernel's atomics, which Disjoint would let it collect in private.
	if !coherent || !b.kernelObject.description.Uses.Has(abi.UsesAtomics) {
		launch.Disjoint, launch.Separate = findOverlaps(b.uses)
	}
}

// isPadded reports whether what follows the object lies in its last page, or has been set aside by the device.
func (m *Mem) isPadded(domain int) bool {
	const smallestPage = 4096
	if (m.addressIn(domain)+m.size-1)%smallestPage < smallestPage-abi.PaddingBytes {
		return true
	}
	_, padded := m.storage.copies[domain].memory.(device.Padded)
	return padded
}

// bindPointer adds the object that a pointer argument is in, if there is one.
func (b *launchBuilder) bindPointer(address uint64, index int, slot *abi.Arg) error {
	if address == 0 {
		return nil
	}
	directory := &b.queue.context.directory
	m, offset := directory.find(address)
	if m == nil {
		b.unknownPointers, b.unbounded = true, true
		return nil
	}
	// A pointer may stand for the end of the object before, unless that is padded.
	if m.adopted || offset == 0 && !m.storage.fixed && directory.holds(address-1) {
		b.unbounded = true
	}
	_, err := b.bindMem(m, index, slot)
	return err
}

func (b *launchBuilder) bindMem(m *Mem, index int, slot *abi.Arg) (uint64, error) {
	how := reads | writes
	if m.readOnly || slot.Kind == abi.ArgConstant || slot.Kind == abi.ArgImage && slot.Access == abi.AccessRead {
		how = reads
	}
	address, err := b.use(use{mem: m, size: m.size, domain: b.queue.domain, argument: index, access: how})
	if err == nil && slot.Kind == abi.ArgImage {
		return m.imageArgument(b.queue.domain, address)
	}
	return address, err
}

// findOverlaps reports whether no two of the objects share a byte, and otherwise which arguments
// are separate. It gives up on lists so long that comparing every pair would slow the launch.
func findOverlaps(uses []use) (disjoint bool, separate uint64) {
	const longest = 48
	if len(uses) > longest {
		return false, 0
	}
	var overlapping uint64 // by index in uses
	for i := 1; i < len(uses); i++ {
		a := &uses[i]
		start := a.mem.addressIn(a.domain)
		for j := range i {
			b := uses[j].mem
			if other := b.addressIn(a.domain); start < other+b.size && other < start+a.size {
				overlapping |= 1<<i | 1<<j
			}
		}
	}
	if overlapping == 0 {
		return true, 0
	}
	for i := range uses {
		if uses[i].argument >= 0 && overlapping>>i&1 == 0 {
			separate |= 1 << uses[i].argument
		}
	}
	return false, separate
}
