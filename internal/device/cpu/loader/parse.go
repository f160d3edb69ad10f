package loader

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
)

const relocationBytes = 24

// file is a relocatable whose section bounds and indices have been checked.
type file struct {
	raw         []byte
	sections    []*elf.Section
	symbols     []elf.Symbol // with the null symbol, so that ELF's indices apply
	relocations []relocation // of loaded sections only
}

type relocation struct {
	section int
	offset  uint64
	kind    relocationKind
	symbol  uint32
	addend  uint64
}

func isLoaded(s *elf.Section) bool { return s.Flags&elf.SHF_ALLOC != 0 }

func parse(raw []byte) (*file, error) {
	header, err := elf.NewFile(bytes.NewReader(raw))
	if err != nil {
		return nil, fmt.Errorf("not an ELF file: %w", err)
	}
	if header.Class != elf.ELFCLASS64 || header.Data != elf.ELFDATA2LSB ||
		header.Machine != machine || header.Type != elf.ET_REL {
		return nil, fmt.Errorf("not a 64-bit relocatable for %v: %v, %v, %v", machine, header.Class, header.Machine, header.Type)
	}
	f := &file{raw: raw, sections: header.Sections}
	for _, s := range f.sections {
		if err := f.checkSection(s); err != nil {
			return nil, fmt.Errorf("section %q: %w", s.Name, err)
		}
	}
	if err := f.readSymbols(header); err != nil {
		return nil, err
	}
	for _, s := range f.sections {
		if s.Type != elf.SHT_RELA {
			continue
		}
		if err := f.readRelocations(s); err != nil {
			return nil, fmt.Errorf("section %q: %w", s.Name, err)
		}
	}
	return f, nil
}

func (f *file) checkSection(s *elf.Section) error {
	size := uint64(len(f.raw))
	switch {
	case s.Flags&elf.SHF_COMPRESSED != 0:
		return errors.New("compression is not supported")
	case s.Flags&elf.SHF_TLS != 0:
		return errors.New("thread-local storage is not supported")
	case s.Type == elf.SHT_INIT_ARRAY, s.Type == elf.SHT_PREINIT_ARRAY, s.Type == elf.SHT_FINI_ARRAY:
		return errors.New("constructors and destructors are not supported")
	case s.Type == elf.SHT_REL:
		return errors.New("relocations without addends are not supported")
	case s.Flags&elf.SHF_WRITE != 0 && s.Flags&elf.SHF_EXECINSTR != 0:
		return errors.New("both writable and executable")
	case s.Type != elf.SHT_NOBITS && (s.Offset > size || s.Size > size-s.Offset):
		return errors.New("reaches past the end of the file")
	}
	return nil
}

func (f *file) contents(s *elf.Section) []byte {
	if s.Type == elf.SHT_NOBITS {
		return nil
	}
	return f.raw[s.Offset:][:s.Size]
}

func (f *file) readSymbols(header *elf.File) error {
	symbols, err := header.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return fmt.Errorf("symbol table: %w", err)
	}
	f.symbols = append([]elf.Symbol{{Section: elf.SHN_ABS}}, symbols...)
	for _, sym := range symbols {
		switch {
		case sym.Section == elf.SHN_UNDEF, sym.Section == elf.SHN_ABS, sym.Section == elf.SHN_COMMON:
		case int(sym.Section) >= len(f.sections) || sym.Value > f.sections[sym.Section].Size:
			return fmt.Errorf("symbol %q lies outside its section", sym.Name)
		}
	}
	return nil
}

func (f *file) readRelocations(s *elf.Section) error {
	if int(s.Info) >= len(f.sections) || s.Size%relocationBytes != 0 {
		return errors.New("malformed relocation table")
	}
	if !isLoaded(f.sections[s.Info]) {
		return nil
	}
	if uint64(len(f.relocations))*relocationBytes+s.Size > uint64(len(f.raw)) {
		return errors.New("relocation tables overlap")
	}
	for table := f.contents(s); len(table) > 0; table = table[relocationBytes:] {
		info := binary.LittleEndian.Uint64(table[8:])
		r := relocation{
			section: int(s.Info),
			offset:  binary.LittleEndian.Uint64(table),
			kind:    relocationKind(elf.R_TYPE64(info)),
			symbol:  elf.R_SYM64(info),
			addend:  binary.LittleEndian.Uint64(table[16:]),
		}
		if r.kind == noRelocation {
			continue
		}
		if err := f.checkRelocation(r); err != nil {
			return err
		}
		f.relocations = append(f.relocations, r)
	}
	return nil
}

func (f *file) checkRelocation(r relocation) error {
	rule := ruleFor(r.kind)
	width := rule.field.bytes
	size := f.sections[r.section].Size
	switch {
	case width == 0:
		return fmt.Errorf("relocation type %v is not supported", r.kind)
	case rule.target == toSlot && rule.origin == fromZero && r.addend != 0: // It would need a GOT entry for the sum.
		return fmt.Errorf("relocation type %v is not supported with an addend", r.kind)
	case int(r.symbol) >= len(f.symbols):
		return fmt.Errorf("relocation names symbol %d of %d", r.symbol, len(f.symbols))
	case r.offset > size || width > size-r.offset:
		return fmt.Errorf("relocation at %#x lies outside its section", r.offset)
	}
	return nil
}
