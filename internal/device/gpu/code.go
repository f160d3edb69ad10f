package gpu

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/variant"
)

// code is a variant of a kernel, ready to launch.
type code struct {
	function   Function
	offsets    []uint32  // of the arguments in their block
	coarsening [3]uint32 // how many blocks of the range one stands for
	// block is set if it is not the one that the launch was planned with.
	block                [3]uint64
	sharedBytes          uint32
	dependent, canSignal bool
	// sharedRoom is the most dynamic shared memory that a launch may ask for.
	sharedRoom uint64
	// sharedAllowed is what the driver lets it ask for so far. It is guarded by kernel.mu.
	sharedAllowed uint64
	strings       []string
}

var errExiting = errors.New("the process is exiting")

// Compile implements variant.Compiler.
func (k *kernel) Compile(key variant.Key, inBackground bool) (v *variant.Variant[*code], err error) {
	request, err := k.requestFor(key)
	if err != nil {
		return nil, err
	}
	generated, err := k.program.executable.Generate(request)
	if err != nil {
		return nil, err
	}
	if !inBackground {
		return k.install(key, &generated)
	}
	// A variant precedes any that is made in the background, so the GPU is open.
	err = errExiting
	k.program.device.context.UnlessExiting(func() { v, err = k.install(key, &generated) })
	return v, err
}

// Cached implements variant.Compiler.
func (k *kernel) Cached(key variant.Key) *variant.Variant[*code] {
	request, err := k.requestFor(key)
	if err != nil {
		return nil
	}
	generated, found := k.program.executable.Cached(request)
	if !found {
		return nil
	}
	v, _ := k.install(key, &generated) // Launches go on with the code that they have.
	return v
}

func (k *kernel) requestFor(key variant.Key) (*abi.Generate, error) {
	variables, err := k.program.loadVariables()
	if block := k.ownBlock(&key); block[0] != 0 {
		key.LocalSize = [3]uint32{uint32(block[0]), uint32(block[1]), uint32(block[2])}
	}
	key.Deviations &^= abi.OtherBlock
	return &abi.Generate{
		Kernel: *k.Kernel, Target: k.program.device.target, Assumptions: key.Assumptions, Schedule: key.Schedule, Variables: variables,
	}, err
}

// ownBlock returns zeros unless a variant has abi.OtherBlock. Its range is then known, so that one grid is sure to cover it.
func (k *kernel) ownBlock(key *variant.Key) (none [3]uint64) {
	if !key.Deviations.Has(abi.OtherBlock) || key.GlobalSize[0] == 0 || !k.takesAnyBlock() {
		return none
	}
	d, global := k.program.device, widened(key.GlobalSize)
	block := d.otherBlock(global, widened(key.LocalSize))
	for dim, blocks := range blocksOf(global, block) {
		if blocks > uint64(d.target.SIMTLimits.MaxGrid[dim]) {
			return none
		}
	}
	return block
}

func (k *kernel) install(key variant.Key, generated *abi.Code) (*variant.Variant[*code], error) {
	c, err := k.program.assemble(k.Kernel, key, generated.GPU)
	if err != nil {
		return nil, err
	}
	c.strings, c.block = generated.Strings, k.ownBlock(&key)
	return &variant.Variant[*code]{Key: key, Code: c, Digest: sha256.Sum256(generated.GPU.Text)}, nil
}

func (p *program) assemble(k *abi.Kernel, key variant.Key, generated abi.GPUCode) (*code, error) {
	c := &code{coarsening: [3]uint32{generated.Coarsening[0], generated.Coarsening[1], 1}, sharedBytes: generated.SharedBytes, dependent: key.DependentLaunch, canSignal: generated.Signals}
	c.offsets = generated.ArgOffsets
	err := p.load(generated.Text, func(m Module) (err error) {
		context := p.device.context
		c.function, err = context.Function(m, abi.GPUEntry)
		if err != nil {
			return err
		}
		static, err := context.StaticSharedBytes(c.function)
		c.sharedRoom, c.sharedAllowed = p.device.properties.SharedBytes-static, p.device.properties.DefaultSharedBytes-static
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("loading kernel %s: %w", k.Name, err)
	}
	return c, nil
}
