package compiler

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/clang"
)

// Files that exist only in memory get folder names that no real path is likely to have.
const (
	sourceFolder   = protocol.SourceFolder
	sourcePath     = sourceFolder + protocol.SourceName
	preludePath    = "/<built-in>/prelude.h"
	baseHeaderName = "opencl-c-base.h"
)

var baseHeader = sync.OnceValue(clang.BaseHeader)

// files is all that one run of clang can read. It notes what it finds on disk, for the cache.
type files struct {
	directory string
	inMemory  map[string]clang.File // by clean path
	onDisk    map[string]clang.File // by path as clang spells it
	ids       map[string]uint64

	seen     []protocol.File
	usesTime bool
}

func newFiles(directory string, input *protocol.Input, prelude string) *files {
	f := &files{
		directory: directory,
		inMemory:  map[string]clang.File{},
		onDisk:    map[string]clang.File{},
		ids:       map[string]uint64{},
	}
	f.add(preludePath, prelude)
	f.add(path.Join(path.Dir(preludePath), baseHeaderName), baseHeader())
	f.addSource(sourcePath, input.Source)
	for _, header := range input.Headers {
		if path.IsAbs(header.Name) {
			f.addSource(header.Name, header.Source)
		} else {
			f.addSource(sourceFolder+header.Name, header.Source)
		}
	}
	return f
}

func (f *files) addSource(name, content string) {
	f.usesTime = f.usesTime || mentionsTime(content)
	f.add(name, strings.TrimRight(content, "\x00\x1a")) // DOS ended a text with Ctrl-Z.
}

// add puts a file and its folders in memory. Of two with one name, the first counts.
func (f *files) add(name, content string) {
	file := clang.File{Kind: clang.Regular, Content: content}
	for name = memoryKey(name); name != "/" && name != "."; name = path.Dir(name) {
		if _, taken := f.inMemory[name]; taken {
			return
		}
		file.ID = f.id("\x00" + name)
		f.inMemory[name], file = file, clang.File{Kind: clang.Folder}
	}
}

// memoryKey cleans a path without letting ".." lead out of the source folder.
func memoryKey(name string) string {
	if rest, ok := strings.CutPrefix(name, sourceFolder); ok {
		return path.Clean(sourceFolder + strings.ReplaceAll(path.Clean(rest), "..", "<up>"))
	}
	return path.Clean(name)
}

func (f *files) id(name string) uint64 {
	if f.ids[name] == 0 {
		f.ids[name] = uint64(len(f.ids) + 1)
	}
	return f.ids[name]
}

func (f *files) lookUp(name string) clang.File {
	if file, ok := f.inMemory[memoryKey(name)]; ok || strings.HasPrefix(name, sourceFolder) {
		return file
	}
	file, ok := f.onDisk[name]
	if !ok {
		file = f.read(name)
		f.onDisk[name] = file
	}
	return file
}

var fileKinds = [...]clang.Kind{
	protocol.Missing: clang.Missing, protocol.Regular: clang.Regular,
	protocol.Folder: clang.Folder, protocol.Unusable: clang.Unusable,
}

func (f *files) read(name string) clang.File {
	found, content := protocol.ReadFile(f.directory, name)
	f.seen = append(f.seen, found)
	file := clang.File{Kind: fileKinds[found.Kind], Content: string(content)}
	if found.Kind == protocol.Missing {
		return file
	}
	f.usesTime = f.usesTime || mentionsTime(file.Content)
	if !filepath.IsAbs(name) {
		name = f.directory + "/" + name
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	file.ID = f.id(name)
	return file
}

// refusals explains the paths that clang could report only as "Operation not permitted".
func (f *files) refusals() (notes string) {
	for _, file := range f.seen {
		if file.Kind == protocol.Unusable {
			notes += fmt.Sprintf("note: '%s' must be a regular file that can be read, within the limit of %d MiB\n",
				file.Path, protocol.MaxSourceBytes>>20)
		}
	}
	return notes
}

// mentionsTime reports whether text may use __DATE__, __TIME__ or __TIMESTAMP__.
func mentionsTime(text string) bool {
	return strings.Contains(text, "__DATE__") || strings.Contains(text, "__TIME")
}
