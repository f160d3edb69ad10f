package compiler

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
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
	if err == nil && k.Stage != protocol.ScalarIR {
		var code abi.CPUCode
		code, err = simd.Lower(m, j.Generate, driver, &explanation)
		explanation.Lanes, explanation.Interleaving = code.Lanes, code.Interleaving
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
