package build

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// PTXCode generates one variant of one of an executable's kernels, for a GPU on which the
// program-scope variables are at the given addresses.
func (b *Binary) PTXCode(kernel *abi.Kernel, target abi.PTXTarget, variant abi.PTXVariant, variables []abi.Variable) (abi.PTXCode, error) {
	job := &protocol.PTXKernel{Kernel: *kernel, Target: target, Variant: variant, Variables: variables}
	r, err := request(protocol.Request{PTXKernel: job}, b).run()
	return r.PTX, err
}

// PTXVariables generates the module that defines an executable's program-scope variables.
// It is needed only when Program.VariableBytes is not zero.
func (b *Binary) PTXVariables(target abi.PTXTarget) (abi.PTXCode, error) {
	r, err := request(protocol.Request{PTXVariables: &target}, b).run()
	return r.PTX, err
}
