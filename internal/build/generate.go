package build

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/target"
)

// Generate compiles one variant of one of an executable's kernels.
func (b *Binary) Generate(wanted *abi.Generate) (abi.Code, error) {
	r, err := request(protocol.Request{Generate: wanted}, b).run()
	return r.Code, err
}

// Cached is Generate for a variant that the disk cache holds. It never starts the compiler.
func (b *Binary) Cached(wanted *abi.Generate) (code abi.Code, found bool) {
	r, found := request(protocol.Request{Generate: wanted}, b).cached()
	return r.Code, found
}

// Listing returns, as text, what Generate has at one stage. It needs a SIMD target.
func (b *Binary) Listing(wanted *abi.Generate, stage protocol.Stage) ([]byte, error) {
	r, err := request(protocol.Request{Listing: &protocol.Listing{Generate: *wanted, Stage: stage}}, b).run()
	return r.Listing, err
}

// Variables compiles the definitions of an executable's program-scope variables, which all variants
// of its kernels share. It is needed only when Program.VariableBytes is not zero.
func (b *Binary) Variables(t *target.Target) (abi.Code, error) {
	r, err := request(protocol.Request{Variables: t}, b).run()
	return r.Code, err
}
