package loader

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"syscall"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/round"
)

// image is an object in memory, on its way to being executable.
type image struct {
	file   *file
	layout *layout

	mapping   []byte
	memory    []byte   // the aligned part of mapping that the layout describes
	base      uint64   // the address of memory
	addresses []uint64 // by symbol index
}

func mapImage(f *file, l *layout) (*image, error) {
	mapping, err := syscall.Mmap(-1, 0, int(l.size+l.align-pageBytes),
		syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANONYMOUS)
	if err != nil {
		return nil, fmt.Errorf("mapping %d bytes: %w", l.size, err)
	}
	start := uint64(uintptr(unsafe.Pointer(&mapping[0])))
	base := round.Up(start, l.align)
	img := &image{file: f, layout: l, mapping: mapping, memory: mapping[base-start:][:l.size], base: base}
	for i, s := range f.sections {
		if isLoaded(s) {
			copy(img.memory[l.sections[i]:], f.contents(s))
		}
	}
	return img, nil
}

// link binds the symbols, applies the relocations and seals the code.
func (img *image) link(resolve func(string) (uintptr, bool)) (err error) {
	img.addresses = make([]uint64, len(img.file.symbols))
	for i := range img.addresses {
		img.addresses[i], err = img.bind(i, resolve)
		if err != nil {
			return err
		}
	}
	img.fillSlots()
	for _, r := range img.file.relocations {
		if err := img.relocate(r); err != nil {
			return err
		}
	}
	if img.layout.sealedBytes == 0 {
		return nil
	}
	flushInstructions(img.memory[:img.layout.sealedBytes])
	if err := syscall.Mprotect(img.memory[:img.layout.sealedBytes], syscall.PROT_READ|syscall.PROT_EXEC); err != nil {
		return fmt.Errorf("making memory executable (a security policy may forbid it): %w", err)
	}
	return nil
}

// defines reports whether sym lies in the image.
func (img *image) defines(sym elf.Symbol) bool {
	switch sym.Section {
	case elf.SHN_UNDEF, elf.SHN_ABS:
		return false
	case elf.SHN_COMMON:
		return true
	default:
		return isLoaded(img.file.sections[sym.Section])
	}
}

func (img *image) bind(index int, resolve func(string) (uintptr, bool)) (uint64, error) {
	sym := img.file.symbols[index]
	switch {
	case sym.Section == elf.SHN_COMMON:
		return img.base + img.layout.commons[index], nil
	case img.defines(sym):
		return img.base + img.layout.sections[sym.Section] + sym.Value, nil
	case sym.Section != elf.SHN_UNDEF:
		return sym.Value, nil
	case sym.Name == "_GLOBAL_OFFSET_TABLE_":
		return img.base + img.layout.got, nil
	}
	if resolve != nil {
		if address, ok := resolve(sym.Name); ok {
			return uint64(address), nil
		}
	}
	address, err := hostSymbol(sym.Name)
	if err != nil && elf.ST_BIND(sym.Info) != elf.STB_WEAK {
		return 0, err
	}
	return uint64(address), nil
}

// fillSlots writes each GOT entry, and a PLT stub that jumps through it.
func (img *image) fillSlots() {
	l := img.layout
	stub := pltStub(l.got - l.plt)
	for symbol, slot := range l.slots {
		binary.LittleEndian.PutUint64(img.memory[l.got+slot:], img.addresses[symbol])
		copy(img.memory[l.plt+slot:], stub[:])
	}
}
