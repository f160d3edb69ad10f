package device

import "github.com/heddle-cl/heddle/internal/abi"

// Tables returns the small buffers that the kernel may update atomically. It serves during Kernel.Prepare.
func (l *Launch) Tables(k *abi.Kernel) (small abi.AtomicBuffers) {
	if !l.Disjoint || l.Memory == nil || !k.Uses.Has(abi.UsesAtomics) {
		return small
	}
	n := 0
	for i := range k.Args {
		if size := l.Memory.ArgumentBytes(i); k.Args[i].Kind == abi.ArgGlobal && size > 0 && size <= abi.MaxPrivatisedBytes && n < len(small) {
			small[n] = abi.AtomicBuffer{Arg: uint32(i), Bytes: uint32(size)}
			n++
		}
	}
	return small
}
