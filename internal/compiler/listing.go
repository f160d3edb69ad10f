package compiler

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler/simd"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// listing takes generate's steps as far as the stage asked for.
func (j *job) listing() error {
	k := j.Listing
	j.Generate = &k.Generate
	m, _, err := j.kernelModule()
	var text bytes.Buffer
	options := vector.Options{Verify: true}
	explanation := abi.Explanation{Kernel: k.Kernel.Name, Notes: []abi.Note{}}
	options.Explanation = &explanation
	if k.Stage == protocol.Passes {
		options.Dump = &text
	}
	if err == nil && k.Stage != protocol.ScalarIR {
		var code abi.CPUCode
		code, err = simd.Lower(m, j.Generate, options)
		explanation.Lanes, explanation.Bundle = code.Lanes, code.Bundle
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
		j.response.Listing, err = json.Marshal(explanation)
	default:
		j.response.Listing = []byte(m.String())
	}
	return err
}
