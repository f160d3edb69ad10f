// Command oldglibc makes the programs and libraries under a folder run on glibc 2.28, that of RHEL 8.
//
// From 2.32 to 2.34, glibc moved the functions of libpthread, libdl and librt into libc and gave them
// new versions, with no change in what they do. A file that was linked since asks for those versions.
// Asking for none instead, and needing the old libraries again, gets the same functions from any glibc.
// This serves Debian's libraries too, which linking against an old glibc would not.
package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const oldestMinor = 28

// oldHomes lists the functions that have only moved, by their library in 2.28. One that had two
// versions there, such as pthread_cond_wait or timer_create, must not be added.
var oldHomes = map[string]string{
	"libc.so.6":  "__libc_start_main",
	"libdl.so.2": "dladdr dladdr1 dlclose dlerror dlinfo dlopen dlsym dlvsym",
	"librt.so.1": "shm_open shm_unlink",
	"libpthread.so.0": `pthread_attr_getguardsize pthread_attr_getstack pthread_attr_getstacksize pthread_attr_setguardsize
		pthread_attr_setstack pthread_attr_setstacksize pthread_cancel pthread_create pthread_detach pthread_getattr_np
		pthread_getspecific pthread_join pthread_key_create pthread_key_delete pthread_mutex_trylock
		pthread_mutexattr_destroy pthread_mutexattr_init pthread_mutexattr_settype pthread_once pthread_setname_np
		pthread_setspecific pthread_sigmask sem_destroy sem_init sem_post sem_timedwait sem_trywait sem_wait`,
}

func oldHomeOf(function string) string {
	for library, functions := range oldHomes {
		if slices.Contains(strings.Fields(functions), function) {
			return library
		}
	}
	return ""
}

func tooNew(version string) bool {
	var minor int
	_, err := fmt.Sscanf(version, "GLIBC_2.%d", &minor)
	return err == nil && minor > oldestMinor
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: oldglibc FOLDER")
	}
	err := filepath.WalkDir(os.Args[1], func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if err := convert(path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}

// A binaryFile is an ELF file with the bytes that are being edited.
type binaryFile struct {
	*elf.File
	image []byte
}

var order = binary.LittleEndian

func convert(path string) error {
	image, err := os.ReadFile(path)
	if err != nil || !bytes.HasPrefix(image, []byte(elf.ELFMAG)) {
		return err
	}
	parsed, err := elf.NewFile(bytes.NewReader(image))
	if err != nil || parsed.SectionByType(elf.SHT_GNU_VERNEED) == nil {
		return err
	}
	f := binaryFile{parsed, image}
	libraries, err := f.unversionSymbols()
	if err != nil {
		return err
	}
	f.dropNewVersions()
	if f.Section(".interp") != nil {
		f.runConstructorsEarly()
	}
	if err := os.WriteFile(path, image, 0); err != nil {
		return err
	}
	return addNeeded(path, libraries)
}

func (f binaryFile) contents(s *elf.Section) []byte { return f.image[s.Offset:][:s.Size] }

// unversionSymbols returns the libraries that the file must need from now on.
func (f binaryFile) unversionSymbols() (libraries []string, err error) {
	const unversioned = 1
	symbols, err := f.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	needed, err := f.ImportedLibraries()
	versions := f.contents(f.SectionByType(elf.SHT_GNU_VERSYM))[2:] // DynamicSymbols leaves out the first.
	for i, symbol := range symbols {
		if !tooNew(symbol.Version) {
			continue
		}
		order.PutUint16(versions[2*i:], unversioned)
		switch home := oldHomeOf(symbol.Name); {
		case home == "" && elf.ST_BIND(symbol.Info) != elf.STB_WEAK:
			err = errors.Join(err, fmt.Errorf("glibc 2.%d lacks %s@%s: do without it, make it weak, or add it to oldHomes if it has only moved",
				oldestMinor, symbol.Name, symbol.Version))
		case home != "" && !slices.Contains(needed, home):
			needed, libraries = append(needed, home), append(libraries, home)
		}
	}
	return libraries, err
}

// dropNewVersions takes them out of the linked lists of the versions that each library must have.
func (f binaryFile) dropNewVersions() {
	const count, firstVersion, nextLibrary = 2, 8, 12 // in an Elf64_Verneed
	const name, nextVersion = 8, 12                   // in an Elf64_Vernaux
	section := f.SectionByType(elf.SHT_GNU_VERNEED)
	table, names := f.contents(section), f.contents(f.Sections[section.Link])
	word := func(at uint32) uint32 { return order.Uint32(table[at:]) }
	library := uint32(0)
	for range section.Info {
		// A link is a distance from the record that holds it.
		holder, link, kept := library, library+firstVersion, uint16(0)
		version := library + word(link)
		for range order.Uint16(table[library+count:]) {
			if text, _, _ := bytes.Cut(names[word(version+name):], []byte{0}); !tooNew(string(text)) {
				order.PutUint32(table[link:], version-holder)
				holder, link, kept = version, version+nextVersion, kept+1
			}
			version += word(version + nextVersion)
		}
		order.PutUint32(table[link:], 0)
		order.PutUint16(table[library+count:], kept)
		library += word(library + nextLibrary)
	}
}

// runConstructorsEarly hands a program's constructors to the dynamic linker. Before 2.34, libc left
// them to start-up code that programs no longer have.
func (f binaryFile) runConstructorsEarly() {
	const entryBytes = 16
	early := map[elf.DynTag]elf.DynTag{elf.DT_INIT_ARRAY: elf.DT_PREINIT_ARRAY, elf.DT_INIT_ARRAYSZ: elf.DT_PREINIT_ARRAYSZ}
	for entry := range slices.Chunk(f.contents(f.SectionByType(elf.SHT_DYNAMIC)), entryBytes) {
		if tag, ok := early[elf.DynTag(order.Uint64(entry))]; ok {
			order.PutUint64(entry, uint64(tag))
		}
	}
}

func addNeeded(path string, libraries []string) error {
	if libraries == nil {
		return nil
	}
	var args []string
	for _, library := range libraries {
		args = append(args, "--add-needed", library)
	}
	if output, err := exec.Command("patchelf", append(args, path)...).CombinedOutput(); err != nil {
		return fmt.Errorf("patchelf: %w: %s", err, output)
	}
	return nil
}
