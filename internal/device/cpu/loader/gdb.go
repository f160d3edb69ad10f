package loader

// #include "gdb.h"
import "C"

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"unsafe"
)

type debuggerEntry struct{ entry *C.struct_jit_code_entry }

// tellDebugger hands the debugger the object file, with each section's address filled in.
func tellDebugger(img *image) debuggerEntry {
	patched := slices.Clone(img.file.raw)
	table := binary.LittleEndian.Uint64(patched[unsafe.Offsetof(elf.Header64{}.Shoff):])
	stride := uint64(binary.LittleEndian.Uint16(patched[unsafe.Offsetof(elf.Header64{}.Shentsize):]))
	for i, s := range img.file.sections {
		if isLoaded(s) {
			header := patched[table+uint64(i)*stride:]
			binary.LittleEndian.PutUint64(header[unsafe.Offsetof(elf.Section64{}.Addr):], img.base+img.layout.sections[i])
		}
	}
	return debuggerEntry{C.heddle_gdb_add(unsafe.Pointer(&patched[0]), C.size_t(len(patched)))}
}

func (d debuggerEntry) remove() { C.heddle_gdb_remove(d.entry) }
