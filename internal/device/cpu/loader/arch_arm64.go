package loader

// static void flush(char *start, unsigned long size) { __builtin___clear_cache(start, start + size); }
import "C"

import (
	"debug/elf"
	"encoding/binary"
	"unsafe"
)

const (
	machine      = elf.EM_AARCH64
	noRelocation = elf.R_AARCH64_NONE

	// maxSlots keeps each GOT entry within reach of its stub's load.
	maxSlots = 1<<20/slotBytes - 1
)

type relocationKind = elf.R_AARCH64

// The kinds are those of the small code model, in "ELF for the Arm 64-bit Architecture".
var rules = [...]rule{
	elf.R_AARCH64_ABS64:               {word64, toSymbol, fromZero},
	elf.R_AARCH64_ABS32:               {unsigned32, toSymbol, fromZero},
	elf.R_AARCH64_PREL64:              {word64, toSymbol, fromPlace},
	elf.R_AARCH64_PREL32:              {signed32, toSymbol, fromPlace},
	elf.R_AARCH64_CALL26:              {wordOffset(26, 0), toFunction, fromPlace},
	elf.R_AARCH64_JUMP26:              {wordOffset(26, 0), toFunction, fromPlace},
	elf.R_AARCH64_CONDBR19:            {wordOffset(19, 5), toSymbol, fromPlace},
	elf.R_AARCH64_TSTBR14:             {wordOffset(14, 5), toSymbol, fromPlace},
	elf.R_AARCH64_LD_PREL_LO19:        {wordOffset(19, 5), toSymbol, fromPlace},
	elf.R_AARCH64_GOT_LD_PREL19:       {wordOffset(19, 5), toSlot, fromPlace},
	elf.R_AARCH64_ADR_PREL_LO21:       {field{4, writeADR}, toSymbol, fromPlace},
	elf.R_AARCH64_ADR_PREL_PG_HI21:    {field{4, writeADRP}, toSymbol, fromPlace},
	elf.R_AARCH64_ADR_GOT_PAGE:        {field{4, writeADRP}, toSlot, fromPlace},
	elf.R_AARCH64_ADD_ABS_LO12_NC:     {pageOffset(1), toSymbol, fromZero},
	elf.R_AARCH64_LDST8_ABS_LO12_NC:   {pageOffset(1), toSymbol, fromZero},
	elf.R_AARCH64_LDST16_ABS_LO12_NC:  {pageOffset(2), toSymbol, fromZero},
	elf.R_AARCH64_LDST32_ABS_LO12_NC:  {pageOffset(4), toSymbol, fromZero},
	elf.R_AARCH64_LDST64_ABS_LO12_NC:  {pageOffset(8), toSymbol, fromZero},
	elf.R_AARCH64_LDST128_ABS_LO12_NC: {pageOffset(16), toSymbol, fromZero},
	elf.R_AARCH64_LD64_GOT_LO12_NC:    {pageOffset(8), toSlot, fromZero},
}

// adrpPage is the unit of ADRP, whatever the size of the system's pages.
const adrpPage = 4096

func fitsSigned(value int64, bits uint) bool { return value>>(bits-1) == value>>63 }

// setBits replaces some bits of an instruction, from bit low up.
func setBits(instruction []byte, low, bits uint, value int64) {
	mask := uint32(1)<<bits - 1
	binary.LittleEndian.PutUint32(instruction, binary.LittleEndian.Uint32(instruction)&^(mask<<low)|uint32(value)&mask<<low)
}

// wordOffset is a signed distance in instructions, as branches and loads of literals have.
func wordOffset(bits, low uint) field {
	return field{4, func(instruction []byte, _, value uint64) bool {
		setBits(instruction, low, bits, int64(value)>>2)
		return value%4 == 0 && fitsSigned(int64(value)>>2, bits)
	}}
}

// pageOffset is the rest of an address after ADRP, in units of what the instruction moves.
func pageOffset(unit uint64) field {
	return field{4, func(instruction []byte, _, value uint64) bool {
		setBits(instruction, 10, 12, int64(value%adrpPage/unit))
		return value%unit == 0
	}}
}

func writeADR(instruction []byte, _, value uint64) bool {
	setBits(instruction, 29, 2, int64(value))
	setBits(instruction, 5, 19, int64(value)>>2)
	return fitsSigned(int64(value), 21)
}

// writeADRP makes one in the last two words of a page an ADR if that reaches, as linkers do: there
// Cortex-A53 may compute a wrong address (erratum 843419).
func writeADRP(instruction []byte, place, value uint64) bool {
	page := (place + value) &^ (adrpPage - 1)
	if place%adrpPage >= adrpPage-8 && fitsSigned(int64(page-place), 21) {
		setBits(instruction, 31, 1, 0)
		return writeADR(instruction, place, page-place)
	}
	return writeADR(instruction, place, uint64(int64(page-place&^(adrpPage-1))/adrpPage))
}

// pltStub returns code that jumps through the GOT entry at a distance from its start.
func pltStub(distance uint64) (stub [slotBytes]byte) {
	binary.LittleEndian.PutUint32(stub[:], 0x58000010|uint32(distance/4)<<5) // ldr x16, distance
	binary.LittleEndian.PutUint32(stub[4:], 0xd61f0200)                      // br x16
	return stub
}

// flushInstructions makes every core's instruction cache see what was written as data.
func flushInstructions(code []byte) {
	C.flush((*C.char)(unsafe.Pointer(&code[0])), C.ulong(len(code)))
}
