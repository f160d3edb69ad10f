package abi

import (
	"encoding/binary"
	"iter"
)

// KnownValue is the value of an integer argument.
type KnownValue struct {
	Arg  uint32
	Bits uint64
}

// KnownArgs is a list of KnownValue that can be compared.
type KnownArgs string

const knownValueBytes = 4 + 8

// Know packs the values.
func Know(values []KnownValue) KnownArgs {
	packed := make([]byte, 0, len(values)*knownValueBytes)
	for _, value := range values {
		packed = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(packed, value.Arg), value.Bits)
	}
	return KnownArgs(packed)
}

// All yields the values.
func (k KnownArgs) All() iter.Seq[KnownValue] {
	return func(yield func(KnownValue) bool) {
		for rest := []byte(k); len(rest) >= knownValueBytes; rest = rest[knownValueBytes:] {
			if !yield(KnownValue{Arg: binary.LittleEndian.Uint32(rest), Bits: binary.LittleEndian.Uint64(rest[4:])}) {
				return
			}
		}
	}
}

// Bits returns KnownValue.Bits for an argument of up to 8 bytes.
func (a *Arg) Bits(block []byte) (bits uint64) {
	for i, b := range block[a.Offset:][:a.Size] {
		bits |= uint64(b) << (8 * i)
	}
	return bits
}
