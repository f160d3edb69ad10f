package cuda

// #include "exit.h"
import "C"

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// openForGood loads one of the driver's libraries, and postpones its exit handlers; see exit.c.
//
// A library registers some of those from its constructors, which dlopen runs before it returns. To act
// in between, we open a wrapper that needs the library and asks to be initialised first.
func openForGood(name string) (unsafe.Pointer, error) {
	file, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	defer unix.Close(file)
	if _, err := unix.Write(file, wrapperOf(name)); err != nil {
		return nil, err
	}
	// A debugger opens each library by its name, and under /proc/self it would find a file of its own.
	process, err := os.Readlink("/proc/self")
	if err != nil {
		return nil, err
	}
	// dlopen knows libraries by name, and the stub may have loaded the core as /proc/PID/fd/N.
	wrapper, err := dlopen(fmt.Sprintf("/proc/%s/./fd/%d", process, file))
	if err != nil {
		return nil, err
	}
	defer dlclose(wrapper)
	return dlopen(name)
}

// wrapperOf returns a shared library with no code, whose one constructor is a function of ours.
func wrapperOf(name string) []byte {
	var w struct {
		Header      elf.Header64
		Segments    [3]elf.Prog64
		Dynamic     [7]elf.Dyn64
		NoSymbol    elf.Sym64
		Constructor uint64
		Name        [64]byte
	}
	size := uint64(unsafe.Sizeof(w))
	w.Header = elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_DYN), Machine: uint16(machine), Version: uint32(elf.EV_CURRENT),
		Ehsize: uint16(unsafe.Sizeof(w.Header)), Phoff: uint64(unsafe.Offsetof(w.Segments)),
		Phentsize: uint16(unsafe.Sizeof(w.Segments[0])), Phnum: uint16(len(w.Segments)),
	}
	const readWrite = uint32(elf.PF_R | elf.PF_W)
	dynamicAt, dynamicSize := uint64(unsafe.Offsetof(w.Dynamic)), uint64(unsafe.Sizeof(w.Dynamic))
	w.Segments = [...]elf.Prog64{
		{Type: uint32(elf.PT_LOAD), Flags: readWrite, Filesz: size, Memsz: size, Align: uint64(os.Getpagesize())},
		{Type: uint32(elf.PT_DYNAMIC), Flags: readWrite, Off: dynamicAt, Vaddr: dynamicAt, Filesz: dynamicSize, Memsz: dynamicSize},
		{Type: uint32(elf.PT_GNU_STACK), Flags: readWrite}, // or the stacks would be made executable
	}
	w.Dynamic = [...]elf.Dyn64{
		{Tag: int64(elf.DT_STRTAB), Val: uint64(unsafe.Offsetof(w.Name))},
		{Tag: int64(elf.DT_NEEDED), Val: 0},
		{Tag: int64(elf.DT_SYMTAB), Val: uint64(unsafe.Offsetof(w.NoSymbol))},
		{Tag: int64(elf.DT_INIT_ARRAY), Val: uint64(unsafe.Offsetof(w.Constructor))},
		{Tag: int64(elf.DT_INIT_ARRAYSZ), Val: uint64(unsafe.Sizeof(w.Constructor))},
		{Tag: int64(elf.DT_FLAGS_1), Val: uint64(elf.DF_1_INITFIRST)},
		{Tag: int64(elf.DT_NULL)},
	}
	w.Constructor = uint64(uintptr(C.heddle_cu_postpone_exit_handlers))
	copy(w.Name[:], name)
	image, _ := binary.Append(nil, binary.LittleEndian, &w) // every field has a fixed size
	return image
}
