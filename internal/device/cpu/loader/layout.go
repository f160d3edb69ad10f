package loader

import (
	"debug/elf"
	"fmt"
	"os"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/round"
)

const (
	slotBytes = 8 // of an entry in the GOT, and of a stub in the PLT
	// maxImageBytes keeps every part of an image within reach of a 32-bit displacement, with pages of any size.
	maxImageBytes = 1<<31 - 64<<10
)

var pageBytes = uint64(os.Getpagesize())

// layout gives each part of an object its offset in the image. Code, the PLT, the GOT and
// constants share the sealed pages at the start, so that a kernel costs one mapping. A call may have
// a short reach, so no large table lies between the code and the PLT.
type layout struct {
	sections    []uint64          // by section index
	commons     map[int]uint64    // by symbol index
	slots       map[uint32]uint64 // by symbol index: its offset in both the GOT and the PLT
	plt, got    uint64
	sealedBytes uint64
	size        uint64
	align       uint64

	err error // the first failure of place
}

func layOut(f *file) (*layout, error) {
	l := &layout{
		sections: make([]uint64, len(f.sections)),
		commons:  map[int]uint64{},
		slots:    map[uint32]uint64{},
		align:    pageBytes,
	}
	for _, r := range f.relocations {
		if _, ok := l.slots[r.symbol]; !ok && ruleFor(r.kind).needsSlot(f.symbols[r.symbol]) {
			l.slots[r.symbol] = uint64(len(l.slots)) * slotBytes
		}
	}

	if len(l.slots) > maxSlots {
		return nil, fmt.Errorf("%d imports exceed the limit of %d", len(l.slots), maxSlots)
	}

	l.placeSections(f, code)
	l.plt = l.place(uint64(len(l.slots))*slotBytes, slotBytes)
	l.got = l.place(uint64(len(l.slots))*slotBytes, slotBytes)
	l.placeSections(f, constants)
	l.place(abi.PaddingBytes, 1) // for a kernel that reads past the last constant
	l.sealedBytes = l.place(0, pageBytes)

	l.placeSections(f, writable)
	for i, sym := range f.symbols {
		if sym.Section == elf.SHN_COMMON {
			l.commons[i] = l.place(sym.Size, sym.Value)
		}
	}
	if l.size > l.sealedBytes {
		l.place(abi.PaddingBytes, 1)
	}
	l.size = max(l.place(0, pageBytes), pageBytes)
	return l, l.err
}

type sectionClass uint8

const (
	code sectionClass = iota
	constants
	writable
)

func classOf(s *elf.Section) sectionClass {
	switch {
	case s.Flags&elf.SHF_EXECINSTR != 0:
		return code
	// Constants that hold addresses are marked writable only for the relocations' sake.
	case s.Flags&elf.SHF_WRITE == 0 || strings.HasPrefix(s.Name, ".data.rel.ro"):
		return constants
	}
	return writable
}

func (l *layout) placeSections(f *file, class sectionClass) {
	for i, s := range f.sections {
		if isLoaded(s) && classOf(s) == class {
			l.sections[i] = l.place(s.Size, s.Addralign)
		}
	}
}

func (l *layout) place(size, align uint64) (offset uint64) {
	align = max(align, 1)
	switch {
	case l.err != nil:
	case align&(align-1) != 0 || align > maxImageBytes:
		l.err = fmt.Errorf("bad alignment %d", align)
	case size > maxImageBytes || round.Up(l.size, align)+size > maxImageBytes:
		l.err = fmt.Errorf("code and data exceed the limit of %d bytes", maxImageBytes)
	default:
		offset = round.Up(l.size, align)
		l.size = offset + size
		l.align = max(l.align, align)
	}
	return offset
}
