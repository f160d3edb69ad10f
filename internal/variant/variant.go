// Package variant decides which code a launch gets, on every device. docs/variants.md describes the policy.
//
// A device says what holds for a launch, as a Key, and gets a Variant that assumes no more than
// that. General variants assume facts that many launches share. A specialised variant also assumes
// the values of arguments, which a value profile has seen repeat.
//
// A Cache's lock is held during calls of its Compiler, other than those in the background.
package variant

import (
	"crypto/sha256"
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
)

// Key tells the variants of one kernel apart.
type Key struct {
	abi.Assumptions
	abi.Schedule
}

// Variant is one compilation of a kernel. C is the device's handle on its code.
type Variant[C any] struct {
	Key  Key
	Code C
	// Digest identifies the machine code.
	Digest Digest
	// OneAtATime says that the code is not vectorised because its TypicalSize is abi.SingleItem,
	// so that it is too slow to stand in for another variant.
	OneAtATime bool
	// Large says that the kernel takes too long to compile for a specialised variant to pay.
	Large bool
	// Compilation is about what another variant would take to compile, on a device whose kernels lose a core to that.
	Compilation time.Duration
	// Upgrade is set if the code is quick code, which stands in for the best code of the Key.
	Upgrade *Upgrade[C]
}

// Digest is a hash of machine code.
type Digest = [sha256.Size]byte

// Compiler makes the variants of one kernel on one device.
type Compiler[C any] interface {
	// Compile is told whether it runs in the background, where the application does not wait for it.
	Compile(key Key, inBackground bool) (*Variant[C], error)
	// Cached returns a variant if the disk cache holds it, and otherwise nil.
	Cached(key Key) *Variant[C]
}

// Accepts reports whether the arguments in an argument block have the values that the variant assumes.
func (v *Variant[C]) Accepts(kernel *abi.Kernel, args []byte) bool {
	for known := range v.Key.Known.All() {
		if kernel.Args[known.Arg].Bits(args) != known.Bits {
			return false
		}
	}
	return true
}

// follows reports whether assumptions are true of every launch of which the facts are.
func follows(assumed, facts *abi.Assumptions) bool {
	return unsetOrEqual(assumed.LocalSize, facts.LocalSize) &&
		unsetOrEqual(assumed.OneGrid, facts.OneGrid) &&
		unsetOrEqual(assumed.Dims, facts.Dims) &&
		unsetOrEqual(assumed.GlobalSize, facts.GlobalSize) &&
		unsetOrEqual(assumed.SmallIDs, facts.SmallIDs) &&
		unsetOrEqual(assumed.SmallBuffers, facts.SmallBuffers) &&
		unsetOrEqual(assumed.Padded, facts.Padded) &&
		unsetOrEqual(assumed.Disjoint, facts.Disjoint) &&
		(facts.Disjoint || assumed.Separate&^facts.Separate == 0) &&
		unsetOrEqual(assumed.Aligned, facts.Aligned) &&
		unsetOrEqual(assumed.Images, facts.Images) &&
		unsetOrEqual(assumed.Known, facts.Known) &&
		assumed.InBounds.Without(&facts.InBounds) == abi.AccessSet{}
}

func unsetOrEqual[T comparable](assumed, fact T) bool {
	var unset T
	return assumed == unset || assumed == fact
}

// merit ranks the variants that could serve a launch.
func merit(has, wanted *Key) (score int) {
	byImportance := [...]bool{
		has.InBounds == wanted.InBounds, has.Images != abi.ImageTraits{}, has.LocalSize != [3]uint32{}, has.Schedule == wanted.Schedule,
		has.SmallIDs, has.SmallBuffers, has.Disjoint, has.Separate == wanted.Separate, has.Aligned, has.Padded,
	}
	for _, met := range byImportance {
		score *= 2
		if met {
			score++
		}
	}
	return score
}

// generalise drops the assumptions that have many possible values, so that one variant serves them all.
func generalise(key Key) Key {
	key.Assumptions = abi.Assumptions{SmallIDs: key.SmallIDs, SmallBuffers: key.SmallBuffers, Padded: key.Padded, Disjoint: key.Disjoint, Aligned: key.Aligned}
	return key
}
