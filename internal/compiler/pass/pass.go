// Package pass runs tables of compiler passes. The driver verifies, dumps, times and skips, so that
// a pass only transforms. docs/compiler.md shows how to bisect a miscompile with it.
package pass

import (
	"fmt"
	"slices"
)

// Pass is one step in the compilation of a unit: an LLVM module, or a back end's own state.
type Pass[U any] struct {
	Name string
	// Run transforms the unit. Its error ends the pipeline, and stays visible to errors.As.
	Run func(U) error
	// After names the passes that must stand earlier in the table.
	After []string
	// Optional says that the code is still right without the pass, so that users may skip it.
	Optional bool
	// Quick says that quick code gets the pass although it is optional.
	Quick bool
}

// Infallible makes a Run of a function that cannot fail.
func Infallible[U any](run func(U)) func(U) error {
	return func(unit U) error {
		run(unit)
		return nil
	}
}

// Pipeline is a table of passes, which run from top to bottom.
type Pipeline[U any] struct {
	// Name and a dot come before a pass's own name in settings and messages.
	Name   string
	Passes []Pass[U]
	// Cleanup, if not nil, runs after every pass, before the unit is dumped or verified.
	Cleanup func(U)
	// Verify reports what is malformed in a unit.
	Verify func(U) error
	// Text prints a unit.
	Text func(U) string
}

// The full names of the registered passes, in the order of their tables.
var allNames, optionalNames []string

// Register checks a pipeline's order and makes its passes known to the settings. It is for the
// initialiser of a package's variable, and panics on a faulty table.
func Register[U any](p Pipeline[U]) *Pipeline[U] {
	if err := p.checkOrder(); err != nil {
		panic(err)
	}
	for _, pass := range p.Passes {
		name := p.fullName(pass)
		if slices.Contains(allNames, name) {
			panic("two passes are named " + name)
		}
		allNames = append(allNames, name)
		if pass.Optional {
			optionalNames = append(optionalNames, name)
		}
	}
	return &p
}

func (p *Pipeline[U]) fullName(pass Pass[U]) string { return p.Name + "." + pass.Name }

func (p *Pipeline[U]) checkOrder() error {
	var earlier []string
	for _, pass := range p.Passes {
		for _, name := range pass.After {
			if !slices.Contains(earlier, name) {
				return fmt.Errorf("pass %s must run after %q, which does not precede it", p.fullName(pass), name)
			}
		}
		earlier = append(earlier, pass.Name)
	}
	return nil
}
