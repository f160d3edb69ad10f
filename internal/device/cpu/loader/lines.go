package loader

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"slices"
	"sync"
)

// described holds the image of each loaded object that has a line table.
var described sync.Map

func noteLines(o *Object, img *image) {
	if slices.ContainsFunc(img.file.sections, func(s *elf.Section) bool { return s.Name == ".debug_line" }) {
		described.Store(o, img)
	}
}

// SourceLine returns the file and line of the instruction at an address, or "" if no object knows them.
func SourceLine(address uintptr) string {
	for _, value := range described.Range {
		img, _ := value.(*image)
		for i, s := range img.file.sections {
			if offset := uint64(address) - img.base - img.layout.sections[i]; s.Name == ".text" && offset < s.Size {
				return lineAt(img.file.raw, offset)
			}
		}
	}
	return ""
}

// lineAt looks up an offset into an object's code. The line only adds to a report, so errors are dropped.
func lineAt(object []byte, offset uint64) string {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return ""
	}
	data, err := file.DWARF()
	if err != nil {
		return ""
	}
	unit, err := data.Reader().SeekPC(offset)
	if err != nil {
		return ""
	}
	lines, err := data.LineReader(unit)
	var entry dwarf.LineEntry
	if err != nil || lines == nil || lines.SeekPC(offset, &entry) != nil || entry.Line == 0 || entry.File == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", entry.File.Name, entry.Line)
}
