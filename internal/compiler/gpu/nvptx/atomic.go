package nvptx

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// lowerAtomics gives each atomic operation and fence one of two scopes: the block or the GPU.
//
// The GPU's scope stands for all wider ones, which is sound as long as the device offers no memory
// that the host or another device may update atomically while a kernel runs. The block's serves
// shared memory, which no other block sees; order passes on from there to wider scopes, since
// causality in PTX's memory model is transitive.
//
// LLVM's code generator drops the order of atomic updates. They become relaxed ones between fences,
// which PTX defines as a release pattern before and an acquire pattern after.
func (u *Unit) lowerAtomics() {
	context := u.Module.Context()
	block, device := context.Scope("block"), context.Scope("device")
	narrow := map[llvm.Scope]bool{}
	for _, name := range []string{"singlethread", "subgroup", "workgroup"} {
		narrow[context.Scope(name)] = true
	}
	for _, instruction := range u.Instructions() {
		if !instruction.IsAtomic() {
			continue
		}
		if u.lowerWideAccess(instruction) {
			continue
		}
		op, scope := instruction.Opcode(), device
		if narrow[instruction.Scope()] || u.accessesShared(instruction) {
			scope = block
		}
		instruction.SetScope(scope)
		if op != llvm.AtomicRMW && op != llvm.CmpXchg {
			continue
		}
		order := instruction.Ordering()
		acquiresOnFailure := op == llvm.CmpXchg && instruction.FailureOrdering() != llvm.Monotonic
		instruction.Relax()
		if order != llvm.Monotonic && order != llvm.Acquire {
			u.Before(instruction)
			u.Fence(max(order, llvm.AcquireRelease)).SetScope(scope)
		}
		if order != llvm.Monotonic && order != llvm.Release || acquiresOnFailure {
			u.Before(instruction.Next())
			u.Fence(llvm.AcquireRelease).SetScope(scope)
		}
		if op == llvm.AtomicRMW && instruction.AtomicOp() == llvm.AtomicFAdd && instruction.Type().IsSingle() &&
			!u.accessesShared(instruction) && !instruction.MayFlush() {
			u.keepSubnormals(instruction, scope == block)
		}
	}
}

// lowerWideAccess turns a relaxed load or store of 128 bits, which only the newest PTX has, into a volatile one of a vector.
func (u *Unit) lowerWideAccess(access llvm.Value) bool {
	wide, pair := u.Module.Context().Int(128), llvm.VectorOf(u.I64, 2)
	u.Before(access)
	switch op := access.Opcode(); {
	case op == llvm.Load && access.Type() == wide && access.Ordering() == llvm.Monotonic:
		load := u.Load(pair, access.Operand(0))
		load.SetVolatile(true)
		gpu.Replace(access, u.Cast(llvm.BitCast, load, wide))
	case op == llvm.Store && access.Operand(0).Type() == wide && access.Ordering() == llvm.Monotonic:
		u.Store(u.Cast(llvm.BitCast, access.Operand(0), pair), access.Operand(1)).SetVolatile(true)
		access.Erase()
	default:
		return false
	}
	return true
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

func (u *Unit) keepSubnormals(add llvm.Value, inBlock bool) {
	address, qualifiers := add.Operand(0), "gpu"
	if inBlock {
		qualifiers = "cta"
	}
	if address.Type().AddressSpace() == u.Target.Spaces.Global {
		qualifiers += ".global"
	}
	u.Before(add)
	gpu.Replace(add, u.AssemblyWithEffects(add.Type(), fmt.Sprintf(exactAdd, qualifiers), "=&f,l,f", address, add.Operand(1)))
}

func (u *Unit) accessesShared(atomic llvm.Value) bool {
	switch atomic.Opcode() {
	case llvm.Fence:
		return false
	case llvm.Store:
		return u.IsLocal(atomic.Operand(1))
	}
	return u.IsLocal(atomic.Operand(0))
}
