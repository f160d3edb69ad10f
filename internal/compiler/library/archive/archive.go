// Package archive reads and writes the file that holds the built-in library's
// bitcode modules, and finds the definition that serves a symbol.
//
// The file is a header, a sorted text index with a line "key symbol offset size uses"
// for each function, and the modules. It is searched where it lies, so opening
// it costs nothing.
package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
)

const (
	magic = "HEDDLIB2"
	// The magic is followed by the sizes of the index and of the modules.
	headerBytes = len(magic) + 8
)

// Module is one bitcode module and the functions that it defines.
type Module struct {
	// Overlay, if not empty, names the only target that uses the module.
	Overlay string
	Symbols []string
	Bitcode []byte
}

// Build returns the file that holds the modules. Uses has the features of their functions.
func Build(modules []Module, uses map[string]abi.Uses) ([]byte, error) {
	// Overlays lie first, and so are linked first and win.
	modules = slices.Clone(modules)
	slices.SortStableFunc(modules, func(a, b Module) int { return strings.Compare(b.Overlay, a.Overlay) })
	var lines []string
	var bitcode []byte
	defined := map[string]string{}
	for _, m := range modules {
		for _, symbol := range m.Symbols {
			key := m.Overlay + ":" + demangle(symbol).key()
			if other, taken := defined[key]; taken {
				return nil, fmt.Errorf("%s and %s are the same overload", other, symbol)
			}
			defined[key] = symbol
			lines = append(lines, fmt.Sprintf("%s %s %d %d %d\n", key, symbol, len(bitcode), len(m.Bitcode), uses[symbol]))
		}
		bitcode = append(bitcode, m.Bitcode...)
	}
	slices.Sort(lines)
	index := strings.Join(lines, "")
	header := binary.LittleEndian.AppendUint32([]byte(magic), uint32(len(index)))
	header = binary.LittleEndian.AppendUint32(header, uint32(len(bitcode)))
	return slices.Concat(header, []byte(index), bitcode), nil
}

// Archive is a view of such a file.
type Archive struct{ index, modules []byte }

// Parse checks a file's header. The archive keeps the slice.
func Parse(file []byte) (Archive, error) {
	if len(file) < headerBytes || string(file[:len(magic)]) != magic {
		return Archive{}, errors.New("not a built-in library")
	}
	indexEnd := headerBytes + int(binary.LittleEndian.Uint32(file[len(magic):]))
	if size := indexEnd + int(binary.LittleEndian.Uint32(file[len(magic)+4:])); size != len(file) {
		return Archive{}, fmt.Errorf("the file has %d bytes, not %d", len(file), size)
	}
	return Archive{file[headerBytes:indexEnd], file[indexEnd:]}, nil
}

// lineAt is the line of the index that holds the byte at an offset.
func (a Archive) lineAt(offset int) []byte {
	line, _, _ := bytes.Cut(a.index[bytes.LastIndexByte(a.index[:offset], '\n')+1:], []byte{'\n'})
	return line
}

func (a Archive) lookUp(key string) (Definition, bool) {
	prefix := []byte(key + " ")
	at := sort.Search(len(a.index), func(offset int) bool { return bytes.Compare(a.lineAt(offset), prefix) >= 0 })
	rest, found := bytes.CutPrefix(a.lineAt(at), prefix)
	fields := strings.Fields(string(rest))
	if !found || len(fields) != 4 {
		return Definition{}, false
	}
	offset, offsetErr := strconv.ParseUint(fields[1], 10, 32)
	size, sizeErr := strconv.ParseUint(fields[2], 10, 32)
	uses, usesErr := strconv.ParseUint(fields[3], 10, 32)
	if errors.Join(offsetErr, sizeErr, usesErr) != nil || offset+size > uint64(len(a.modules)) {
		return Definition{}, false
	}
	return Definition{Symbol: fields[0], Uses: abi.Uses(uses), Module: int(offset), Bitcode: a.modules[offset : offset+size]}, true
}
