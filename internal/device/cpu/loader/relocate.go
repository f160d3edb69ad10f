package loader

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
)

// A rule says how a kind of relocation works. It stores target + addend - origin into a field.
type rule struct {
	field  field
	target target
	origin origin
}

// A field is the bits of a word or an instruction that hold a value. The zero field is not supported.
type field struct {
	bytes uint64
	// write stores a value at the address place, and reports whether the field holds it.
	write func(memory []byte, place, value uint64) bool
}

var (
	word64 = field{8, func(memory []byte, _, value uint64) bool {
		binary.LittleEndian.PutUint64(memory, value)
		return true
	}}
	signed32 = field{4, func(memory []byte, _, value uint64) bool {
		binary.LittleEndian.PutUint32(memory, uint32(value))
		return int64(value) == int64(int32(value))
	}}
	unsigned32 = field{4, func(memory []byte, _, value uint64) bool {
		binary.LittleEndian.PutUint32(memory, uint32(value))
		return value>>32 == 0
	}}
)

type target uint8

const (
	toSymbol   target = iota
	toFunction        // the symbol, or its PLT stub when it is out of reach
	toSlot            // the symbol's GOT entry
	toGOT
	toSize
)

type origin uint8

const (
	fromZero origin = iota
	fromPlace
	fromGOT
)

func ruleFor(kind relocationKind) rule {
	if uint(kind) >= uint(len(rules)) {
		return rule{}
	}
	return rules[kind]
}

func (r rule) needsSlot(sym elf.Symbol) bool {
	return r.target == toSlot || r.target == toFunction && sym.Section == elf.SHN_UNDEF
}

func (img *image) relocate(r relocation) error {
	l, rule := img.layout, ruleFor(r.kind)
	place := l.sections[r.section] + r.offset
	got := img.base + l.got
	slot, hasSlot := l.slots[r.symbol]

	bias := r.addend - [...]uint64{fromZero: 0, fromPlace: img.base + place, fromGOT: got}[rule.origin]
	value := bias + [...]uint64{
		toSymbol:   img.addresses[r.symbol],
		toFunction: img.addresses[r.symbol],
		toSlot:     got + slot,
		toGOT:      got,
		toSize:     img.file.symbols[r.symbol].Size,
	}[rule.target]
	write := func(value uint64) bool { return rule.field.write(img.memory[place:], img.base+place, value) }
	if write(value) || rule.target == toFunction && hasSlot && write(bias+img.base+l.plt+slot) {
		return nil
	}
	return fmt.Errorf("%v cannot reach %q: the code is not position-independent, or too large", r.kind, img.file.symbols[r.symbol].Name)
}
