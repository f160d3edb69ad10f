// Command finish installs the linked core, with one change to the Go runtime in it.
//
// Go unblocks SIGCHLD, SIGPROF and SIGRTMIN on all its threads. An application that blocks one, to
// take it with sigwait or signalfd, would lose it to those threads, or be ended by it. The choice
// is a flag in a table that is read before any code of ours runs, so the file is the place to clear it.
package main

import (
	"bytes"
	"debug/elf"
	"errors"
	"log"
	"os"
	"slices"
	"syscall"
)

// The layout of runtime.sigtable.
const (
	rows        = 65
	rowBytes    = 24
	unblockFlag = 1 << 7
)

const sigRTMin = 34

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: finish LINKED INSTALLED")
	}
	if err := install(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

// install leaves a file that is up to date alone, since its time is part of the driver's version.
func install(from, to string) error {
	library, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	table, err := signalTable(library)
	if err != nil {
		return err
	}
	for _, signal := range []syscall.Signal{syscall.SIGCHLD, syscall.SIGPROF, sigRTMin} {
		table[signal*rowBytes] &^= unblockFlag
	}
	if old, err := os.ReadFile(to); err == nil && bytes.Equal(old, library) {
		return nil
	}
	if err := os.WriteFile(to+".new", library, 0o644); err != nil {
		return err
	}
	return os.Rename(to+".new", to) // running programs have the old file mapped
}

// signalTable returns the part of the library that holds it.
func signalTable(library []byte) ([]byte, error) {
	file, err := elf.NewFile(bytes.NewReader(library))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "runtime.sigtable" })
	if i >= 0 && symbols[i].Size == rows*rowBytes {
		section := file.Sections[symbols[i].Section]
		table := library[section.Offset+symbols[i].Value-section.Addr:]
		if table[syscall.SIGSEGV*rowBytes]&unblockFlag != 0 && table[syscall.SIGINT*rowBytes]&unblockFlag == 0 {
			return table, nil
		}
	}
	return nil, errors.New("this version of Go has another table of signals than Heddle knows")
}
