package core

import "slices"

// ArgValue is what one of a kernel's arguments holds.
type ArgValue struct {
	Set        bool
	Mem        *Mem
	LocalBytes uint64
	// Bytes is the argument's slot: a value, a sampler or a shared pointer.
	Bytes []byte
}

// ArgValue returns the present value of an argument that the kernel has.
func (k *Kernel) ArgValue(index int) ArgValue {
	k.mu.Lock()
	defer k.mu.Unlock()
	arg, slot := k.args[index], k.description.Args[index]
	return ArgValue{arg.set, arg.mem, arg.localBytes, slices.Clone(k.block[slot.Offset:][:slot.Size])}
}
