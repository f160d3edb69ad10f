package ptx

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

var memory = map[string]func(*translator){
	"ld": (*translator).access, "ldu": (*translator).access, "st": (*translator).access,
	"atom": (*translator).update, "red": (*translator).update,
	"membar": func(t *translator) {
		t.Fence(llvm.SequentiallyConsistent).SetScope(t.scope(t.need("cta", "gl", "sys")))
	},
	"fence": func(t *translator) {
		order := choose(t.take("sc", "acq_rel") == "sc", llvm.SequentiallyConsistent, llvm.AcquireRelease)
		t.Fence(order).SetScope(t.scope(t.need("cta", "gpu", "sys")))
	},
	// A global address is its own generic address.
	"cvta": func(t *translator) {
		t.has("to")
		t.need("global")
		t.need("u64")
		t.write(u64, t.read(1, u64))
	},
	"prefetch": func(t *translator) {
		t.has("global")
		t.need("L1", "L2")
		t.operand(0)
	},
}

func (t *translator) scope(name string) llvm.Scope {
	return t.m.Context().Scope(map[string]string{"cta": "workgroup", "gl": "device", "gpu": "device", "": "device", "sys": ""}[name])
}

// address reads [base] or [base+offset], in the generic or the global space. Shared memory's own
// addresses have no counterpart on a CPU.
func (t *translator) address(i int) llvm.Value {
	t.has("global")
	text, bracketed := strings.CutPrefix(strings.TrimSuffix(t.operand(i), "]"), "[")
	base, offset, hasOffset := strings.Cut(text, "+")
	r := t.find(base)
	require(bracketed && r != nil && r.variable.AllocatedType().Bits() == 64)
	pointer := r.pointer
	// In a loop, a later statement may have changed the register.
	if pointer.IsNil() || len(t.labels) > 0 {
		pointer = t.Cast(llvm.IntToPtr, t.load(r), t.m.Context().Pointer(llvm.GenericSpace))
	}
	if hasOffset {
		pointer = t.GEP(t.integer(8), pointer, t.value(offset, kind{'s', 64}))
	}
	return pointer
}

var orders = map[string]llvm.Ordering{"relaxed": llvm.Monotonic, "acquire": llvm.Acquire, "release": llvm.Release, "acq_rel": llvm.AcquireRelease}

// access loads or stores. The loads that pass by the first cache are how programs read what another
// block has just written, so they are volatile. A vector stays one access, since programs count on that too.
func (t *translator) access() {
	stores, k := t.name == "st", t.kind()
	list := elements(t.operand(choose(stores, 1, 0)))
	require(len(list) == map[string]int{"": 1, "v2": 2, "v4": 4}[t.take("v2", "v4")] && k != pred)
	pointer := t.address(choose(stores, 0, 1))
	order := orders[t.take("relaxed", choose(stores, "release", "acquire"))]
	volatile := t.take("volatile", "cg", "cv", "wt") != ""
	t.modifiers = slices.DeleteFunc(t.modifiers, func(m string) bool {
		return slices.Contains([]string{"weak", "nc", "ca", "cs", "lu", "wb"}, m) || strings.HasPrefix(m, "L1::") || strings.HasPrefix(m, "L2::")
	})
	whole := choose(len(list) == 1, t.typeOf(k), llvm.VectorOf(t.typeOf(k), len(list)))
	bits := k.bits * len(list)
	// A back end may split a vector, but not an integer.
	unit := choose(bits <= 128 && (volatile || order != llvm.NotAtomic), t.integer(bits), whole)
	var access llvm.Value
	if stores {
		x := llvm.Poison(whole)
		for i, operand := range list {
			if element := t.value(operand, k); len(list) == 1 {
				x = element
			} else {
				x = t.InsertElement(x, element, t.word(uint64(i)))
			}
		}
		access = t.Store(t.Cast(llvm.BitCast, x, unit), pointer)
	} else {
		access = t.Load(unit, pointer)
		x := t.Cast(llvm.BitCast, access, whole)
		for i, operand := range list {
			if len(list) == 1 {
				t.assign(operand, k, x)
			} else {
				t.assign(operand, k, t.ExtractElement(x, t.word(uint64(i))))
			}
		}
	}
	access.SetAlignment(bits / 8).SetVolatile(volatile)
	if volatile && bits == 128 {
		access.SetOrdering(llvm.Monotonic) // A CPU would make two accesses of it.
	}
	if order != llvm.NotAtomic {
		require(bits <= 64)
		access.SetOrdering(order)
		access.SetScope(t.scope(t.need("cta", "gpu", "sys")))
	}
}

// update is a relaxed operation between the fences that its order asks for.
func (t *translator) update() {
	k, first := t.kind(), choose(t.name == "atom", 1, 0)
	require(k.bits >= 32)
	order, scope := t.take("relaxed", "acquire", "release", "acq_rel"), t.scope(t.take("cta", "gpu", "sys"))
	pointer, operand := t.address(first), t.read(first+1, k)
	if order == "release" || order == "acq_rel" {
		t.Fence(llvm.Release).SetScope(scope)
	}
	var old llvm.Value
	if name := t.need("add", "min", "max", "and", "or", "xor", "exch", "cas"); name == "cas" {
		require(!k.float())
		swap := t.CmpXchg(pointer, operand, t.read(first+2, k))
		swap.Relax()
		swap.SetScope(scope)
		old = t.ExtractValue(swap, 0)
	} else {
		require(!k.float() || name == "add")
		old = t.AtomicRMW(map[string]llvm.AtomicOp{
			"add": choose(k.float(), llvm.AtomicFAdd, llvm.AtomicAdd), "exch": llvm.AtomicXchg,
			"min": choose(k.signed(), llvm.AtomicMin, llvm.AtomicUMin), "max": choose(k.signed(), llvm.AtomicMax, llvm.AtomicUMax),
			"and": llvm.AtomicAnd, "or": llvm.AtomicOr, "xor": llvm.AtomicXor,
		}[name], pointer, operand, llvm.Monotonic)
		old.SetScope(scope)
	}
	if order == "acquire" || order == "acq_rel" {
		t.Fence(llvm.Acquire).SetScope(scope)
	}
	if first == 1 {
		t.write(k, old)
	}
}
