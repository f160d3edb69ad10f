// Package spv splits a SPIR-V binary into instructions and says which modules
// Heddle accepts. It does not need LLVM, so the runtime can
// use it inside the application's process.
package spv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math/bits"
)

const (
	magic       = 0x07230203
	headerWords = 5
	// maxBound is the specification's universal limit on ids.
	maxBound = 1 << 22
	// MaxBytes is the size of the largest module that Parse accepts.
	MaxBytes = 256 << 20
)

// Module is a binary whose header is sound and whose instructions all lie
// within it. Nothing more has been checked.
type Module struct {
	// Words is the whole module in the host's byte order.
	Words []uint32
}

// Instruction is one instruction, less its length.
type Instruction struct {
	Op       Op
	Operands []uint32
	// Offset is the index of the instruction's first word in the module.
	Offset int
}

// Parse checks the framing of a binary of either byte order.
func Parse(il []byte) (*Module, error) {
	switch {
	case len(il) > MaxBytes:
		return nil, fmt.Errorf("the SPIR-V module has %d bytes; the limit is %d", len(il), MaxBytes)
	case len(il) < 4*headerWords || len(il)%4 != 0:
		return nil, fmt.Errorf("%d bytes are not a SPIR-V header followed by whole words", len(il))
	}
	first := binary.LittleEndian.Uint32(il)
	if first != magic && bits.ReverseBytes32(first) != magic {
		return nil, errors.New("the data does not start with SPIR-V's magic number")
	}
	m := &Module{Words: make([]uint32, len(il)/4)}
	for i := range m.Words {
		m.Words[i] = binary.LittleEndian.Uint32(il[4*i:])
		if first != magic {
			m.Words[i] = bits.ReverseBytes32(m.Words[i])
		}
	}
	if err := m.checkFraming(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Module) checkFraming() error {
	if major, minor := m.Words[1]>>16, m.Words[1]>>8&0xff; major != 1 || minor > MaxMinorVersion {
		return fmt.Errorf("SPIR-V %d.%d is not supported; 1.0 to 1.%d are", major, minor, MaxMinorVersion)
	}
	if bound := m.Words[3]; bound > maxBound {
		return fmt.Errorf("the SPIR-V module's id bound is %d; the limit is %d", bound, maxBound)
	}
	var models, openFunctions int
	for at := headerWords; at < len(m.Words); {
		length := int(m.Words[at] >> 16)
		if length == 0 || length > len(m.Words)-at {
			return fmt.Errorf("the SPIR-V instruction at word %d claims %d words, and %d are left", at, length, len(m.Words)-at)
		}
		switch op := Op(m.Words[at] & 0xffff); op {
		case OpMemoryModel:
			models++
		case OpFunction:
			openFunctions++
		case OpFunctionEnd:
			openFunctions--
		}
		at += length
	}
	switch {
	case models == 0:
		return errors.New("the SPIR-V module has no OpMemoryModel")
	case openFunctions > 0:
		return errors.New("the SPIR-V module ends inside a function")
	}
	return nil
}

// Header returns the words before the first instruction.
func (m *Module) Header() []uint32 { return m.Words[:headerWords] }

// Instructions yields the instructions in order.
func (m *Module) Instructions() iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for at := headerWords; at < len(m.Words); {
			end := at + int(m.Words[at]>>16)
			if !yield(Instruction{Op: Op(m.Words[at] & 0xffff), Operands: m.Words[at+1 : end], Offset: at}) {
				return
			}
			at = end
		}
	}
}

// SpecConstants maps the id of each specialisation constant to the size of its
// value in bytes. A Boolean takes one byte.
func (m *Module) SpecConstants() map[uint32]int {
	specIDs := map[uint32]uint32{}
	typeSizes := map[uint32]int{}
	sizes := map[uint32]int{}
	for in := range m.Instructions() {
		w := in.Operands
		switch {
		case in.Op == OpDecorate && len(w) == 3 && Decoration(w[1]) == DecorationSpecId:
			specIDs[w[0]] = w[2]
		case in.Op == OpGroupDecorate && len(w) > 0:
			if id, ok := specIDs[w[0]]; ok {
				for _, target := range w[1:] {
					specIDs[target] = id
				}
			}
		case in.Op == OpTypeBool && len(w) > 0:
			typeSizes[w[0]] = 1
		case (in.Op == OpTypeInt || in.Op == OpTypeFloat) && len(w) > 1:
			typeSizes[w[0]] = int((w[1] + 7) / 8)
		case in.Op >= OpSpecConstantTrue && in.Op <= OpSpecConstant && len(w) > 1:
			if id, ok := specIDs[w[1]]; ok {
				sizes[id] = typeSizes[w[0]]
			}
		}
	}
	return sizes
}
