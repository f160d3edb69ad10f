package abi

import "encoding/binary"

// ImageTagShift is the place of the format in an image argument, above the
// address of its descriptor.
const ImageTagShift = 48

// ImageTraits holds the format of each of a kernel's first image arguments and
// the modes of each of its first samplers, in the order of the arguments. Code
// that is compiled for them has no branch on either. A 0 says nothing.
type ImageTraits [16]uint16

// TraitShift returns where an argument keeps its 16 bits of ImageTraits, if it has any.
func (k ArgKind) TraitShift() (shift uint64, ok bool) {
	if k == ArgImage {
		return ImageTagShift, true
	}
	return 0, k == ArgSampler
}

// ImageTraits reads the traits from an argument block.
func (k *Kernel) ImageTraits(block []byte) (traits ImageTraits) {
	n := 0
	for i := range k.Args {
		arg := &k.Args[i]
		if shift, ok := arg.Kind.TraitShift(); ok && n < len(traits) {
			traits[n] = uint16(binary.LittleEndian.Uint64(block[arg.Offset:]) >> shift)
			n++
		}
	}
	return traits
}
