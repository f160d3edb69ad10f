package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/compare"
	"github.com/heddle-cl/heddle/internal/replay"
)

// This file is `heddle run` for saved cases.

const systemVendors = "/etc/OpenCL/vendors"

type replayReport struct {
	Device string       `json:"device"`
	Cases  []caseResult `json:"cases"`
}

type caseResult struct {
	Name        string             `json:"name"`
	Error       string             `json:"error,omitempty"`
	Differences []bufferDifference `json:"differences,omitempty"`
}

type bufferDifference struct {
	Buffer int    `json:"buffer"`
	Name   string `json:"name,omitempty"`
	*compare.Difference
	places []string // of its first values
}

// isCases reports whether run's file stands for saved cases.
func isCases(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || filepath.Base(path) == capture.CaseFile
}

// findCases takes a case's file, its folder, or a folder one or two levels above.
func findCases(path string) (files []string, err error) {
	if filepath.Base(path) == capture.CaseFile {
		return []string{path}, nil
	}
	for _, file := range capture.Find(path) {
		files = append(files, filepath.Join(path, file))
	}
	if files == nil {
		return nil, fmt.Errorf("%s holds no %s", path, capture.CaseFile)
	}
	return files, nil
}

func (f *runFlags) replay(cmd *cobra.Command, args []string) (_ report, err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "runtime" && flag.Name != "device" && flag.Name != "json" {
			err = fmt.Errorf("--%s does not apply to a saved case", flag.Name)
		}
	})
	if len(args) > 1 {
		err = fmt.Errorf("%s: a saved case brings its own arguments", args[1])
	}
	if err != nil {
		return nil, err
	}
	files, err := findCases(args[0])
	if err != nil {
		return nil, err
	}
	runtime.LockOSThread() // A runtime sees one host thread, as in a C program.
	device, err := f.openRuntime(cmd.Flags().Changed("device"))
	if err != nil {
		return nil, err
	}
	r := replayReport{Device: device.Name()}
	for _, file := range files {
		result := caseResult{Name: filepath.Dir(file)}
		differences, failure := replayCase(device, file)
		if result.Differences = differences; failure != nil {
			result.Error = failure.Error()
		}
		if failure != nil || differences != nil {
			err = exitStatus(1)
		}
		r.Cases = append(r.Cases, result)
	}
	return r, err
}

// openRuntime opens the runtime's first device, unless the user has chosen one.
func (f *runFlags) openRuntime(chosen bool) (replay.Device, error) {
	library, err := findRuntime(f.runtime)
	if err != nil {
		return replay.Device{}, err
	}
	types, index := cl.DeviceTypeAll, 0
	switch {
	case !chosen:
	case f.device == "cpu":
		types = cl.DeviceTypeCPU
	case f.device == "gpu":
		types = cl.DeviceTypeGPU
	default:
		if index, err = strconv.Atoi(f.device); err != nil {
			return replay.Device{}, fmt.Errorf("no device %q: expected cpu, gpu or a number", f.device)
		}
	}
	return replay.Open(library, types, index)
}

// findRuntime returns the library that --runtime names.
func findRuntime(name string) (string, error) {
	switch {
	case name == "heddle":
		return driverPath()
	case strings.HasSuffix(name, ".icd"):
		library, err := capture.ReadText(name)
		return strings.TrimSpace(string(library)), err
	case strings.Contains(name, "/") || strings.Contains(name, ".so"):
		return name, nil
	}
	files, _ := filepath.Glob(systemVendors + "/*.icd") // The pattern is right.
	names := []string{"heddle"}
	for _, file := range files {
		names = append(names, strings.TrimSuffix(filepath.Base(file), ".icd"))
		if name != "" && strings.HasPrefix(filepath.Base(file), name) {
			return findRuntime(file)
		}
	}
	return "", fmt.Errorf("unknown runtime %q: expected %s, an .icd file or a driver's library", name, strings.Join(names, ", "))
}

func replayCase(device replay.Device, file string) (differences []bufferDifference, err error) {
	described, err := capture.ReadCase(file)
	if err != nil {
		return nil, err
	}
	loaded, err := described.Load(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	results, err := device.Run(loaded)
	for i, result := range results {
		if result == nil {
			continue
		}
		buffer := &loaded.Buffers[i]
		if d := buffer.Compare(result); d != nil {
			found := bufferDifference{Buffer: i, Name: buffer.Name, Difference: d}
			for _, mismatch := range d.First {
				found.places = append(found.places, buffer.Place(mismatch.Index))
			}
			differences = append(differences, found)
		}
	}
	return differences, err
}

func (r replayReport) print(w io.Writer) {
	for _, c := range r.Cases {
		switch name := escaped(c.Name); {
		case c.Error != "":
			fmt.Fprintf(w, "%s: fails on %s: %s\n", name, escaped(r.Device), c.Error)
		case c.Differences == nil:
			fmt.Fprintf(w, "%s: agrees on %s\n", name, escaped(r.Device))
		default:
			fmt.Fprintf(w, "%s: differs on %s\n", name, escaped(r.Device))
		}
		for _, d := range c.Differences {
			fmt.Fprintf(w, "  buffer %d", d.Buffer)
			if d.Name != "" {
				fmt.Fprintf(w, " (%s)", escaped(d.Name))
			}
			fmt.Fprintf(w, ": %d of %d values\n", d.Wrong, d.Total)
			for i, mismatch := range d.First {
				fmt.Fprintf(w, "    %s\tis %s\tand should be %s\n", d.places[i], mismatch.Got, mismatch.Want)
			}
		}
	}
}
