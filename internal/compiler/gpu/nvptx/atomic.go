package nvptx

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// lowerAtomics gives each atomic operation and fence a scope: the block, the GPU or the system.
//
// In OpenCL the GPU's scope stands for all wider ones, which is sound as long as the device offers no memory
// that the host or another device may update atomically while a kernel runs. The block's serves
// shared memory, which no other block sees; order passes on from there to wider scopes, since
// causality in PTX's memory model is transitive.
//
// LLVM's code generator drops the order of atomic updates. They become relaxed ones between fences,
// which PTX defines as a release pattern before and an acquire pattern after.
func (u *Unit) lowerAtomics() {
	context := u.Module.Context()
	block, device, system := context.Scope("block"), context.Scope("device"), context.Scope("")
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
		} else if instruction.Scope() == system && u.Kernel.MayShareWithHost() {
			scope = system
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
			u.keepSubnormals(instruction, map[llvm.Scope]string{block: "cta", device: "gpu", system: "sys"}[scope])
		} else if op == llvm.AtomicRMW && scope == system {
			u.keepSystemScope(instruction)
		}
	}
}

// nativeUpdates has PTX's name for each update, up to the width of its type.
var nativeUpdates = map[llvm.AtomicOp]string{
	llvm.AtomicXchg: "exch.b", llvm.AtomicAnd: "and.b", llvm.AtomicOr: "or.b", llvm.AtomicXor: "xor.b", llvm.AtomicAdd: "add.u", llvm.AtomicSub: "add.u",
	llvm.AtomicMin: "min.s", llvm.AtomicMax: "max.s", llvm.AtomicUMin: "min.u", llvm.AtomicUMax: "max.u", llvm.AtomicFAdd: "add.f",
}

// keepSystemScope spells out an update that PTX has, since LLVM would give it the GPU's scope. The others
// become loops that compare and exchange, which keep theirs.
func (u *Unit) keepSystemScope(update llvm.Value) {
	address, operand := update.Operand(0), update.Operand(1)
	name, bits := nativeUpdates[update.AtomicOp()], 8*u.Module.SizeOf(update.Type())
	if name == "" || bits != 32 && bits != 64 {
		return
	}
	u.Before(update)
	if update.AtomicOp() == llvm.AtomicSub {
		operand = u.Binary(llvm.Sub, llvm.Zero(operand.Type()), operand)
	}
	space, register := "", "r"
	if address.Type().AddressSpace() == u.Target.Spaces.Global {
		space = ".global"
	}
	if bits == 64 {
		register = "l"
	}
	text := fmt.Sprintf("atom.relaxed.sys%s.%s%d $0, [$1], $2;", space, name, bits)
	gpu.Replace(update, u.AssemblyWithEffects(update.Type(), text, "="+register+",l,"+register, address, operand))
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

func (u *Unit) keepSubnormals(add llvm.Value, scope string) {
	address, qualifiers := add.Operand(0), scope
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
