// Package capture saves a program's launches as cases: folders from which any OpenCL runtime can repeat them.
package capture

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
)

// CaseFile is the name of the file that makes a folder a case.
const CaseFile = "case.json"

// Case is the content of a CaseFile. docs/benchmark.md has the format.
type Case struct {
	Source   string   `json:"source"`
	Options  string   `json:"options,omitempty"`
	Include  string   `json:"include,omitempty"`
	Buffers  []Buffer `json:"buffers"`
	Launches []Launch `json:"launches"`
}

// Buffer names the files of a buffer's contents, and says how to compare them.
type Buffer struct {
	Initial  string  `json:"initial"`
	Expected string  `json:"expected,omitempty"`
	Type     string  `json:"type,omitempty"`
	Relative float64 `json:"relative,omitempty"`
	Absolute float64 `json:"absolute,omitempty"`
	Outliers float64 `json:"outliers,omitempty"`
}

// Launch is one launch of a case.
type Launch struct {
	Kernel string `json:"kernel"`
	Global []int  `json:"global"`
	Local  []int  `json:"local,omitempty"`
	Offset []int  `json:"offset,omitempty"`
	Args   []Arg  `json:"args"`
}

// Arg is the index of a buffer, a size of local memory, or a value in hexadecimal.
type Arg struct {
	Buffer *int   `json:"buffer,omitempty"`
	Local  int    `json:"local,omitempty"`
	Bytes  string `json:"bytes,omitempty"`
}

// List returns the path GROUP/NAME/CaseFile of each case under a folder.
func List(folder string) []string {
	files, _ := fs.Glob(os.DirFS(folder), "*/*/"+CaseFile) // the pattern is right
	return files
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
