// Package capture saves a program's launches as cases: folders from which any OpenCL runtime can repeat them.
package capture

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/heddle-cl/heddle/internal/compare"
)

// CaseFile is the name of the file that makes a folder a case.
const CaseFile = "case.json"

// Case is the content of a CaseFile. docs/benchmark.md has the format.
type Case struct {
	Unit
	// Linked has further units, if the program is linked from several.
	Linked   []Unit   `json:"linked,omitempty"`
	Buffers  []Buffer `json:"buffers"`
	Launches []Launch `json:"launches"`
}

// Unit is one compilation.
type Unit struct {
	Source    string     `json:"source"`
	Options   string     `json:"options,omitempty"`
	Include   string     `json:"include,omitempty"`
	Constants []Constant `json:"constants,omitempty"`
}

// The endings of sources that are not OpenCL C.
const ilSuffix, binarySuffix = ".spv", ".bin"

// IsIL reports whether the source is SPIR-V.
func (u *Unit) IsIL() bool { return filepath.Ext(u.Source) == ilSuffix }

// IsBinary reports whether the source is a program binary of Heddle's.
func (u *Unit) IsBinary() bool { return filepath.Ext(u.Source) == binarySuffix }

// Constant is a specialisation constant, with its value in hexadecimal.
type Constant struct {
	ID    uint32 `json:"id"`
	Bytes string `json:"bytes"`
}

// Buffer names the files of a buffer's contents, and says how to compare them.
type Buffer struct {
	// Name is that of its first argument, for reports.
	Name     string `json:"name,omitempty"`
	Image    *Image `json:"image,omitempty"`
	Initial  string `json:"initial"`
	Expected string `json:"expected,omitempty"`
	Type     string `json:"type,omitempty"`
	compare.Tolerance
}

// Launch is one launch of a case.
type Launch struct {
	Kernel string `json:"kernel"`
	Global []int  `json:"global"`
	Local  []int  `json:"local,omitempty"`
	Offset []int  `json:"offset,omitempty"`
	Args   []Arg  `json:"args"`
}

// Arg is the index of a buffer, a size of local memory, a sampler, or a value in hexadecimal.
type Arg struct {
	Buffer  *int     `json:"buffer,omitempty"`
	Local   int      `json:"local,omitempty"`
	Sampler *Sampler `json:"sampler,omitempty"`
	Bytes   string   `json:"bytes,omitempty"`
}

// List returns the path GROUP/NAME/CaseFile of each case under a folder.
func List(folder string) []string {
	files, _ := fs.Glob(os.DirFS(folder), "*/*/"+CaseFile) // the pattern is right
	return files
}

// Find is List for a folder that may also be a group or a case.
func Find(folder string) (files []string) {
	for _, pattern := range []string{CaseFile, "*/" + CaseFile} {
		if files, _ = fs.Glob(os.DirFS(folder), pattern); files != nil { // the pattern is right
			return files
		}
	}
	return List(folder)
}

// ReadText reads a file that an editor may have given a byte order mark.
func ReadText(file string) ([]byte, error) {
	text, err := os.ReadFile(file)
	return bytes.TrimPrefix(text, []byte("\uFEFF")), err
}

// ReadCase reads a CaseFile.
func ReadCase(file string) (*Case, error) {
	text, err := ReadText(file)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	var c Case
	return &c, decoder.Decode(&c)
}
