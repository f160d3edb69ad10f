package loader

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/headers"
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
	entries := data.Reader()
	unit, err := entries.SeekPC(offset)
	if err != nil {
		return ""
	}
	lines, err := data.LineReader(unit)
	var entry dwarf.LineEntry
	if err != nil || lines == nil || lines.SeekPC(offset, &entry) != nil || entry.Line == 0 || entry.File == nil {
		return ""
	}
	name, line := entry.File.Name, int64(entry.Line)
	for _, call := range slices.Backward(inlinedCalls(data, entries, offset)) {
		index, _ := call.Val(dwarf.AttrCallFile).(int64)
		if files := lines.Files(); headers.IsLibrary(name) && uint64(index) < uint64(len(files)) && files[index] != nil {
			name = files[index].Name
			line, _ = call.Val(dwarf.AttrCallLine).(int64)
		}
	}
	return fmt.Sprintf("%s:%d", name, line)
}

// inlinedCalls lists those of the remaining entries that an offset lies in, from the outermost.
func inlinedCalls(data *dwarf.Data, entries *dwarf.Reader, offset uint64) (calls []*dwarf.Entry) {
	for {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return calls
		}
		ranges, _ := data.Ranges(entry)
		if entry.Tag == dwarf.TagInlinedSubroutine && slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= offset && offset < r[1] }) {
			calls = append(calls, entry)
		}
	}
}
