package nvptx

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// lowerAtomics narrows scopes to those that matter, as nothing outside the GPU shares its memory
// while a kernel runs. It spells out the order of updates as fences, which the code generator
// leaves out.
func (c *compilation) lowerAtomics() error {
	context := c.module.Context()
	block, device := context.Scope("block"), context.Scope("device")
	narrow := map[llvm.Scope]bool{}
	for _, name := range []string{"singlethread", "subgroup", "workgroup"} {
		narrow[context.Scope(name)] = true
	}
	for _, instruction := range instructions(c.module.Functions()...) {
		if !instruction.IsAtomic() {
			continue
		}
		op, scope := instruction.Opcode(), device
		if narrow[instruction.Scope()] || accessesShared(instruction) {
			scope = block
		}
		instruction.SetScope(scope)
		if op != llvm.AtomicRMW && op != llvm.CmpXchg {
			continue
		}
		order := instruction.Ordering()
		instruction.Relax()
		if order != llvm.Monotonic && order != llvm.Acquire {
			c.Before(instruction)
			c.Fence(max(order, llvm.AcquireRelease)).SetScope(scope)
		}
		if order != llvm.Monotonic && order != llvm.Release {
			c.Before(instruction.Next())
			c.Fence(llvm.AcquireRelease).SetScope(scope)
		}
		if op == llvm.AtomicRMW && instruction.AtomicOp() == llvm.AtomicFAdd && instruction.Type().IsSingle() && !accessesShared(instruction) {
			c.keepSubnormals(instruction, scope == block)
		}
	}
	return nil
}

// exactAdd makes up for the GPU's atomic addition of floats, which flushes subnormal numbers. That
// cannot matter to an operand of 2^-101 or more. Smaller ones compare and exchange, until they
// succeed or would change nothing; the first guess is the one number that adding zero changes.
const exactAdd = `{
	.reg .pred p;
	.reg .b32 seen, sum;
	abs.f32 sum, $2;
	setp.lt.f32 p, sum, 0f0D000000;
	mov.b32 seen, 0x80000000;
	@p bra SMALL;
	atom.relaxed.%[1]s.add.f32 $0, [$1], $2;
	bra DONE;
SMALL:
	add.rn.f32 sum, seen, $2;
	atom.relaxed.%[1]s.cas.b32 $0, [$1], seen, sum;
	setp.ne.b32 p, $0, seen;
	mov.b32 seen, $0;
	add.rn.f32 sum, seen, $2;
	setp.ne.and.b32 p, sum, seen, p;
	@p bra SMALL;
DONE:
	}`

func (c *compilation) keepSubnormals(add llvm.Value, inBlock bool) {
	address, qualifiers := add.Operand(0), "gpu"
	if inBlock {
		qualifiers = "cta"
	}
	if address.Type().AddressSpace() == globalSpace {
		qualifiers += ".global"
	}
	c.Before(add)
	replace(add, c.AssemblyWithEffects(add.Type(), fmt.Sprintf(exactAdd, qualifiers), "=&f,l,f", address, add.Operand(1)))
}

func accessesShared(atomic llvm.Value) bool {
	switch atomic.Opcode() {
	case llvm.Fence:
		return false
	case llvm.Store:
		return atomic.Operand(1).Type().AddressSpace() == sharedSpace
	}
	return atomic.Operand(0).Type().AddressSpace() == sharedSpace
}
