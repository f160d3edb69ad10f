package main

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/target"
)

// What users type and read to get an NVIDIA GPU's code.
const (
	gpuListingKind = "ptx"
	gpuListingHelp = "    ptx          PTX for the compute capability that --arch gives"
	archHelp       = "show PTX for this compute `capability`"
	defaultArch    = 90
)

// gpuTarget returns the target that --arch names.
func gpuTarget(capability uint32) (target.Target, error) {
	var known []uint32
	for _, generation := range target.NVIDIAGenerations {
		if generation.Capability == capability {
			return target.NVIDIA(capability, generation.PTXVersion), nil
		}
		known = append(known, generation.Capability)
	}
	return target.Target{}, fmt.Errorf("--arch %d: expected one of %v", capability, known)
}
