package spirv

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/heddle-cl/heddle/internal/spv"
)

// A value is an LLVM operand.
type value struct {
	typ  *typ
	text string
	// literal says that bits is this scalar's value.
	literal bool
	bits    uint64
	// parts holds a composite's parts where they are known. A null constant has none.
	parts []value
	// packed says that this pointer leads into a packed struct.
	packed bool
	// arbitrary says that the module lets this constant have any value.
	arbitrary bool
	// builtIn is set if this is an address in a built-in variable. It has no text then.
	builtIn *builtInAddress
	// late is set if this is a constant that LLVM cannot spell. It has no text then.
	late *lateConstant
	// owner is the function that defines this value, or nil for the module.
	owner *function
}

const nullText = "zeroinitializer"

// String gives the operand with its type.
func (v value) String() string { return v.typ.llvm + " " + v.text }

// known returns the value of a constant integer.
func (v value) known() uint64 {
	if !v.literal {
		panic(fail("an operand must be a constant scalar"))
	}
	return v.bits
}

func (v value) signed() int64 {
	bits, shift := v.known(), 64-v.typ.bits
	return int64(bits<<shift) >> shift
}

// literal returns the constant of a scalar or vector type whose every lane has the given bits.
func literal(ty *typ, bits uint64) value {
	if ty.kind == kindVector {
		lane := literal(ty.elem, bits)
		return value{typ: ty, text: fmt.Sprintf("splat (%s)", lane), parts: slices.Repeat([]value{lane}, int(ty.count))}
	}
	if ty.bits == 0 {
		panic(fail("%s is not a scalar type", ty))
	}
	if ty.bits > 64 {
		return value{typ: ty, text: strconv.FormatUint(bits, 10)}
	}
	bits &= 1<<ty.bits - 1
	text := strconv.FormatUint(bits, 10)
	if ty.kind == kindFloat {
		text = fmt.Sprintf("bitcast (i%d %s to %s)", ty.bits, text, ty)
	}
	return value{typ: ty, text: text, literal: true, bits: bits}
}

func int32Literal(n uint64) value { return literal(int32Type, n) }

func null(ty *typ) value {
	if ty.bits != 0 {
		return literal(ty, 0)
	}
	return value{typ: ty, text: nullText}
}

// arbitrary translates OpUndef. A module may branch on it, which is undefined behaviour for LLVM's undef.
func arbitrary(ty *typ) value {
	v := null(ty)
	if ty.kind == kindImage || ty.kind == kindSampledImage { // LLVM has no null image
		v = undefined(ty)
	}
	v.arbitrary = true
	return v
}

// undefined returns a placeholder that nothing reads.
func undefined(ty *typ) value { return value{typ: ty, text: "undef"} }

// part returns the i-th part of a composite constant.
func (v value) part(i uint64) value {
	ty := v.typ.part(i)
	if i < uint64(len(v.parts)) {
		return v.parts[i]
	}
	return null(ty)
}

func (t *translator) composite(ty *typ, parts []value) value {
	if uint64(len(parts)) != ty.length() {
		panic(fail("%s does not have %d parts", ty, len(parts)))
	}
	for i, part := range parts {
		expect("a constant's part", part, ty.part(uint64(i)))
	}
	if slices.ContainsFunc(parts, value.isLate) {
		whole := late(ty, parts, func() value { return t.assemble(ty, t.useAll(parts)) })
		whole.parts = parts
		return whole
	}
	spell := value.storedText
	if ty.kind == kindVector {
		spell = value.String
	}
	return value{typ: ty, text: t.spend(ty.bracket(join(parts, spell))), parts: parts}
}

// bind gives an id its value.
func (t *translator) bind(id uint32, v value) {
	if _, ok := t.values[id]; ok {
		panic(fail("id %d is defined twice", id))
	}
	v.owner = nil
	if t.body != nil {
		v.owner = t.body.function
	}
	t.values[id] = v
}

// definition returns an id's value, which may be late or an address in a built-in variable.
func (t *translator) definition(id uint32) value {
	v, ok := t.values[id]
	switch {
	case !ok:
		panic(fail("id %d has not been defined as a value", id))
	case v.owner != nil && t.body != nil && v.owner != t.body.function:
		panic(fail("id %d belongs to another function", id))
	}
	t.noteReference(id)
	return v
}

func (t *translator) valueOf(id uint32) value { return t.use(t.definition(id)) }

// expect fails unless a value has the given type. Pointers need only agree in their address space.
func expect(role string, v value, ty *typ) {
	if v.typ.llvm != ty.llvm {
		panic(fail("%s has type %s, not %s", role, v.typ, ty))
	}
}

func (t *translator) valuesOf(ids []uint32) []value {
	values := make([]value, len(ids))
	for i, id := range ids {
		values[i] = t.valueOf(id)
	}
	return values
}

// operand returns the value that an instruction's i-th operand names.
func (t *translator) operand(in instruction, i int) value { return t.valueOf(in.word(i)) }

func (t *translator) constant(in instruction) value {
	if id, ok := t.decorations[in.id].word(spv.DecorationSpecId); ok {
		if bits, ok := t.options.Constants[id]; ok {
			if in.result.kind == kindBool {
				bits = truth(bits != 0)
			}
			return literal(in.result, bits)
		}
	}
	switch in.op {
	case spv.OpUndef:
		return arbitrary(in.result)
	case spv.OpConstantNull:
		return null(in.result)
	case spv.OpConstantTrue, spv.OpSpecConstantTrue:
		return literal(in.result, 1)
	case spv.OpConstantFalse, spv.OpSpecConstantFalse:
		return literal(in.result, 0)
	case spv.OpConstant, spv.OpSpecConstant:
		return number(in, 0, in.result)
	case spv.OpConstantComposite, spv.OpSpecConstantComposite:
		return t.composite(in.result, t.valuesOf(in.args))
	case spv.OpConstantSampler:
		const nearest = 0x10 // CLK_FILTER_NEAREST, which CLK_FILTER_LINEAR follows
		addressing, normalised, linear := in.word(0), in.word(1)&1, in.word(2)&1
		return t.sampler(uint64(addressing<<1 | normalised | nearest<<linear))
	case spv.OpConstantFunctionPointerINTEL:
		return t.functionPointer(in)
	case spv.OpSpecConstantOp:
		return t.fold(t.typed(instruction{op: spv.Op(in.word(0) & 0xffff), result: in.result, id: in.id, args: in.from(1)}))
	default:
		panic(fail("this instruction is not supported"))
	}
}

// words is the length of a literal of a scalar type.
func (ty *typ) words() int { return (ty.bits + 31) / 32 }

// number reads a literal of the given type, which starts at operand i.
func number(in instruction, i int, ty *typ) value {
	switch ty.words() {
	case 0:
		panic(fail("%s is not a scalar type", ty))
	case 1:
		return literal(ty, uint64(in.word(i)))
	case 2:
		return literal(ty, uint64(in.word(i))|uint64(in.word(i+1))<<32)
	}
	text := "u0x"
	for word := ty.words() - 1; word >= 0; word-- {
		text += fmt.Sprintf("%08X", in.word(i+word))
	}
	return value{typ: ty, text: text}
}

// allOnes returns the integer or Boolean that has every bit set in every lane.
func allOnes(ty *typ) value {
	if ty.kind == kindVector {
		return value{typ: ty, text: fmt.Sprintf("splat (%s -1)", ty.elem)}
	}
	return value{typ: ty, text: "-1"}
}

// sampler returns the sampler that has the bits of an OpenCL C literal.
func (t *translator) sampler(bits uint64) value {
	return late(samplerType, nil, func() value {
		return t.call(samplerType, "__translate_sampler_initializer", impure, int32Literal(bits))
	})
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
