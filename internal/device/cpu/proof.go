package cpu

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/checker/bounds"
	"github.com/heddle-cl/heddle/internal/device"
)

// newProver returns one that proves nothing if the compiler fails. The launch then meets the same error.
func (k *kernel) newProver() *bounds.Prover {
	var indexing abi.Indexing
	encoded, err := k.program.binary.Listing(k.program.device.Request(k.description), protocol.Indexing)
	if err != nil || protocol.Decode(encoded, &indexing) != nil {
		indexing = abi.Indexing{}
	}
	return bounds.NewProver(&indexing)
}

// proveBounds returns the accesses of a checked launch that need no check.
func (k *kernel) proveBounds(r *request, launch *device.Launch) *abi.AccessSet {
	facts := bounds.Launch{Offset: launch.Offset, Global: launch.Global, Kernel: k.description, Args: launch.Args, Objects: launch.Objects}
	if k.description.Uses.Has(abi.UsesGroups) {
		facts.Local = k.localSize(r)
	}
	return k.prover().Prove(&facts)
}
