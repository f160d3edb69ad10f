// Package workload defines what the benchmark runs: for each workload, its
// inputs, its commands, and the right results, computed on the host.
package workload

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Workload is one row of the benchmark.
type Workload struct {
	Name, Group string
	// Kernel says that the row counts in the kernels' geometric mean.
	Kernel bool
	// Optional rows run only when they are asked for.
	Optional bool
	// Probe is set for a row that measures a process of its own.
	Probe *Probe
	load  func(*Case) error
}

type setups map[string]func(*Case)

func group(name string, kernel bool, members setups) []Workload {
	var rows []Workload
	for member, setup := range members {
		load := func(c *Case) error {
			c.BuiltIn = member
			setup(c)
			return nil
		}
		rows = append(rows, Workload{Name: member, Group: name, Kernel: kernel, load: load})
	}
	slices.SortFunc(rows, func(a, b Workload) int { return strings.Compare(a.Name, b.Name) })
	return rows
}

// All returns every workload, in the order of the report.
func All() []Workload {
	return slices.Concat(
		group("streaming", true, streaming),
		group("stencil", true, stencil),
		group("dense", true, dense),
		group("math", true, transcendental),
		group("divergent", true, divergent),
		group("barrier", true, barrier),
		group("integer", true, integer),
		group("image", true, images),
		group("transfer", false, transfer),
		group("latency", false, latency),
		group("build", false, build),
		probes,
		optional(group("scaling", false, scaling)),
	)
}

func optional(rows []Workload) []Workload {
	for i := range rows {
		rows[i].Optional = true
	}
	return rows
}

// Select returns the workloads whose name or group matches one of the shell
// patterns; "kernels" stands for every kernel. No pattern selects all but the
// optional ones.
func Select(all []Workload, patterns []string) ([]Workload, error) {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(all, func(w Workload) bool { return w.matches(pattern) }) {
			return nil, fmt.Errorf("no workload or group matches %q: see --list", pattern)
		}
	}
	return slices.DeleteFunc(all, func(w Workload) bool {
		if len(patterns) == 0 {
			return w.Optional
		}
		return !slices.ContainsFunc(patterns, w.matches)
	}), nil
}

func (w Workload) matches(pattern string) bool {
	matched := func(name string) bool {
		ok, err := path.Match(pattern, name)
		return ok && err == nil
	}
	return matched(w.Name) || matched(w.Group) || w.Kernel && pattern == "kernels"
}
