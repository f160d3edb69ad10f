package build

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// Listing returns as text what CPUCode has at one stage.
func (b *Binary) Listing(kernel *abi.Kernel, target abi.CPUTarget, variant abi.Variant, stage protocol.Stage) ([]byte, error) {
	job := &protocol.Listing{CPUKernel: protocol.CPUKernel{Kernel: *kernel, Target: target, Variant: variant}, Stage: stage}
	r, err := request(protocol.Request{Listing: job}, b).run()
	return r.Listing, err
}
