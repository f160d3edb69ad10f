// Package doctor checks each link between an OpenCL program and a device.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/cache"
	"github.com/heddle-cl/heddle/internal/device/roots"
	"github.com/heddle-cl/heddle/internal/settings"
)

// Verdict says how much a finding matters.
type Verdict string

// The verdicts. Programs run in spite of a Note.
const (
	OK      Verdict = "ok"
	Note    Verdict = "note"
	Problem Verdict = "problem"
)

// Finding is the result of one check.
type Finding struct {
	Subject string  `json:"subject"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	Remedy  string  `json:"remedy,omitempty"`
}

// Examine runs every check.
func Examine(ctx context.Context) []Finding {
	return slices.Concat(checkSettings(), []Finding{checkCompiler(), checkCache()}, checkDevices(ctx), []Finding{checkLoader(), checkAllowList()})
}

func checkSettings() []Finding {
	const subject, remedy = "settings", "see `heddle help settings`"
	var findings []Finding
	if err := settings.Check(); err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			findings = append(findings, Finding{subject, Problem, line, remedy})
		}
	}
	for _, name := range settings.Unknown() {
		findings = append(findings, Finding{subject, Note, name + " is not a setting", remedy})
		_ = os.Unsetenv(name) // Otherwise the driver, which checkLoader loads, would repeat the warning.
	}
	if findings == nil {
		return []Finding{{subject, OK, "all valid", ""}}
	}
	return findings
}

func checkCompiler() Finding {
	path, err := build.Compiler()
	if err != nil {
		return Finding{"compiler", Problem, err.Error(), ""}
	}
	return Finding{"compiler", OK, path, ""}
}

func checkCache() Finding {
	c, err := cache.Open()
	if errors.Is(err, cache.ErrOff) {
		return Finding{"cache", Note, err.Error(), ""}
	} else if err != nil {
		return Finding{"cache", Note, err.Error() + ", so every run compiles anew", "set HEDDLE_CACHE_DIR to a folder that only you can write"}
	}
	defer c.Close()
	folder, _ := cache.Folder() // Open found it.
	return Finding{"cache", OK, folder, ""}
}

func checkDevices(ctx context.Context) []Finding {
	var findings []Finding
	for _, d := range heddle.Devices() {
		finding := Finding{string(d.Kind), OK, d.Name + " builds and runs a kernel", ""}
		if err := tryKernel(ctx, d); err != nil {
			finding.Verdict, finding.Detail = Problem, d.Name+": "+strings.Join(strings.Fields(err.Error()), " ")
		}
		findings = append(findings, finding)
	}
	if err := roots.CPU().Err; err != nil {
		findings = append(findings, Finding{string(heddle.CPU), Problem, err.Error(), ""})
	}
	if err := roots.GPUs().Err; err != nil {
		findings = append(findings, Finding{string(heddle.GPU), Note, strings.ReplaceAll(err.Error(), "\n", "; "), ""})
	}
	return findings
}

// tryKernel needs every part of an installation: the compiler, its built-ins and the math library.
func tryKernel(ctx context.Context, d heddle.Device) error {
	queue, err := d.Open()
	if err != nil {
		return err
	}
	defer queue.Close()
	// A source that uses the date is never cached, so the compiler really runs.
	program, err := queue.Build(ctx, "kernel void k(global float *a) { a[get_global_id(0)] = tan((float)get_global_id(0)) + 0 * sizeof __DATE__; }")
	if err != nil {
		return err
	}
	buffer, err := heddle.NewBuffer[float32](queue, 64)
	if err != nil {
		return err
	}
	if err := program.Kernels()[0].Run(ctx, heddle.Over(buffer.Len()), buffer); err != nil {
		return err
	}
	values, err := buffer.Read(ctx)
	if err == nil && math.Abs(float64(values[1])-math.Tan(1)) > 1e-5 {
		return fmt.Errorf("a kernel computed tan(1) = %v", values[1])
	}
	return err
}
