package compiler

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd"
)

// listing takes generate's steps as far as the stage asked for.
func (j *job) listing() error {
	k := j.Listing
	j.Generate = &k.Generate
	m, _, err := j.kernelModule()
	var text bytes.Buffer
	driver := j.driver
	driver.Verify = true
	if k.Stage == protocol.Passes {
		driver.Dump, driver.Output, driver.Time = "simd.*", &text, false
	}
	explanation := abi.Explanation{Kernel: k.Kernel.Title(), Notes: []abi.Note{}}
	var sources map[string]string
	if err == nil && k.Stage == protocol.Explanation {
		sources = embeddedSources(m)
	}
	if err == nil && k.Stage != protocol.ScalarIR && k.Stage != protocol.Indexing {
		var code abi.CPUCode
		code, err = simd.Lower(m, j.Generate, driver, &explanation)
		explanation.Lanes, explanation.Interleaving = code.Lanes, code.Interleaving
		explanation.Reason = code.Reason
	}
	if err != nil {
		return err
	}
	switch k.Stage {
	case protocol.Assembly:
		j.response.Listing, err = simd.Assembly(m, &k.Target)
	case protocol.SpillBytes:
		var total uint64
		total, err = simd.SpillBytes(m, &k.Target)
		j.response.Listing = strconv.AppendUint(nil, total, 10)
	case protocol.Passes:
		j.response.Listing = text.Bytes()
	case protocol.Explanation:
		explanation.Sources = map[string]string{}
		for _, note := range explanation.Notes {
			if text := sources[note.File]; text != "" {
				explanation.Sources[note.File] = text
			}
		}
		j.response.Listing, err = json.Marshal(explanation)
	case protocol.Indexing:
		j.response.Listing = protocol.Append(nil, &j.indexing)
	default:
		j.response.Listing = []byte(m.String())
	}
	return err
}

// embeddedSources returns the texts that a module's debug information holds, by the names of their files.
func embeddedSources(m llvm.Module) map[string]string {
	sources := map[string]string{}
	for _, f := range m.Functions() {
		for _, i := range f.Instructions() {
			if file, line, _ := i.Position(); line != 0 && sources[file] == "" {
				sources[file] = i.SourceText()
			}
		}
	}
	return sources
}
