package loader

// #cgo CFLAGS: -DCALLS_HALF_CONVERSIONS
import "C"

import (
	"debug/elf"
	"encoding/binary"
)

const (
	machine      = elf.EM_X86_64
	noRelocation = elf.R_X86_64_NONE

	// maxSlots is no limit of its own, since a stub reaches the whole image.
	maxSlots = maxImageBytes / slotBytes
)

type relocationKind = elf.R_X86_64

var rules = [...]rule{
	elf.R_X86_64_64:            {word64, toSymbol, fromZero},
	elf.R_X86_64_32:            {unsigned32, toSymbol, fromZero},
	elf.R_X86_64_32S:           {signed32, toSymbol, fromZero},
	elf.R_X86_64_PC32:          {signed32, toSymbol, fromPlace},
	elf.R_X86_64_PC64:          {word64, toSymbol, fromPlace},
	elf.R_X86_64_GOTOFF64:      {word64, toSymbol, fromGOT},
	elf.R_X86_64_PLT32:         {signed32, toFunction, fromPlace},
	elf.R_X86_64_PLTOFF64:      {word64, toFunction, fromGOT},
	elf.R_X86_64_GOTPCREL:      {signed32, toSlot, fromPlace},
	elf.R_X86_64_GOTPCRELX:     {signed32, toSlot, fromPlace},
	elf.R_X86_64_REX_GOTPCRELX: {signed32, toSlot, fromPlace},
	elf.R_X86_64_GOTPCREL64:    {word64, toSlot, fromPlace},
	elf.R_X86_64_GOT32:         {signed32, toSlot, fromGOT},
	elf.R_X86_64_GOT64:         {word64, toSlot, fromGOT},
	elf.R_X86_64_GOTPC32:       {signed32, toGOT, fromPlace},
	elf.R_X86_64_GOTPC64:       {word64, toGOT, fromPlace},
	elf.R_X86_64_SIZE32:        {unsigned32, toSize, fromZero},
	elf.R_X86_64_SIZE64:        {word64, toSize, fromZero},
}

// pltStub returns code that jumps through the GOT entry at a distance from its start.
func pltStub(distance uint64) [slotBytes]byte {
	const jumpBytes = 6
	stub := [slotBytes]byte{0xff, 0x25, 0, 0, 0, 0, 0xcc, 0xcc} // jmp *displacement(%rip); int3; int3
	binary.LittleEndian.PutUint32(stub[2:], uint32(distance-jumpBytes))
	return stub
}

// flushInstructions has nothing to do: the instruction cache sees what was written as data.
func flushInstructions([]byte) {}
