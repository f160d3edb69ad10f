package pass

import (
	"fmt"
	"io"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// Driver says how to run the pipelines of one kernel. The zero Driver just runs every pass.
type Driver struct {
	protocol.PassOptions
	// Kernel names the kernel in messages.
	Kernel string
	// Quick leaves out the optional passes, but for those that are marked.
	Quick bool
	// Output gets the dumps and the times.
	Output io.Writer
}

// NewDriver applies the user's settings to a kernel. It refuses a pattern that selects no pass,
// since a typing mistake would otherwise mislead a bisection.
func NewDriver(kernel string, options protocol.PassOptions, output io.Writer) (Driver, error) {
	if err := checkPatterns(options.Skip, optionalNames); err != nil {
		return Driver{}, fmt.Errorf("cannot skip: %w", err)
	}
	if err := checkPatterns(options.Dump, allNames); err != nil {
		return Driver{}, fmt.Errorf("cannot dump: %w", err)
	}
	if options.OnlyKernels != "" && !selects(options.OnlyKernels, kernel) {
		options = protocol.PassOptions{Verify: options.Verify}
	}
	return Driver{PassOptions: options, Kernel: kernel, Output: output}, nil
}

func splitPatterns(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

// selects reports whether a name matches one of a list of shell patterns.
func selects(list, name string) bool {
	return slices.ContainsFunc(splitPatterns(list), func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // A malformed pattern matches nothing.
		return matches
	})
}

func checkPatterns(list string, names []string) error {
	for _, pattern := range splitPatterns(list) {
		if !slices.ContainsFunc(names, func(name string) bool { return selects(pattern, name) }) {
			return fmt.Errorf("%q matches none of these passes: %s", pattern, strings.Join(names, ", "))
		}
	}
	return nil
}

// Run takes a unit through the pipeline. An error names the kernel and the pass.
func (p *Pipeline[U]) Run(d Driver, unit U) error {
	for _, pass := range p.Passes {
		name := p.fullName(pass)
		if pass.Optional && (d.Quick && !pass.Quick || selects(d.Skip, name)) {
			continue
		}
		if err := p.runPass(d, pass, unit); err != nil {
			return fmt.Errorf("kernel %s, pass %s: %w", d.Kernel, name, err)
		}
	}
	return nil
}

func (p *Pipeline[U]) runPass(d Driver, pass Pass[U], unit U) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v\n%s", fault, debug.Stack())
		}
	}()
	name, start := p.fullName(pass), time.Now()
	if err := pass.Run(unit); err != nil {
		return err
	}
	if p.Cleanup != nil {
		p.Cleanup(unit)
	}
	if d.Time {
		fmt.Fprintf(d.Output, "%9.3f ms  %s  %s\n", time.Since(start).Seconds()*1000, d.Kernel, name)
	}
	// The dump comes first, so that it shows what the verifier rejects.
	if selects(d.Dump, name) {
		fmt.Fprintf(d.Output, "== %s after %s\n%s", d.Kernel, name, p.Text(unit))
	}
	if !d.Verify {
		return nil
	}
	if err := p.Verify(unit); err != nil {
		return fmt.Errorf("internal error: the pass left invalid IR: %w", err)
	}
	return nil
}
