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

type field uint8

const (
	unsupported field = iota
	signed32
	unsigned32
	word64
)

func (f field) bytes() uint64 { return [...]uint64{signed32: 4, unsigned32: 4, word64: 8}[f] }

func (f field) holds(value uint64) bool {
	return f == word64 || f == signed32 && int64(value) == int64(int32(value)) || f == unsigned32 && value>>32 == 0
}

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
		return rule{field: unsupported}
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
	if rule.target == toFunction && hasSlot && !rule.field.holds(value) {
		value = bias + img.base + l.plt + slot
	}

	switch {
	case !rule.field.holds(value):
		return fmt.Errorf("%v cannot reach %q: the code is not position-independent", r.kind, img.file.symbols[r.symbol].Name)
	case rule.field == word64:
		binary.LittleEndian.PutUint64(img.memory[place:], value)
	default:
		binary.LittleEndian.PutUint32(img.memory[place:], uint32(value))
	}
	return nil
}
