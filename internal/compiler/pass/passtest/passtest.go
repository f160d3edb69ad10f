// Package passtest helps to test one pass on a few lines of IR.
package passtest

import (
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
)

// Module parses LLVM's assembly language. The module lives until the test ends.
func Module(t testing.TB, text string) llvm.Module {
	t.Helper()
	context := llvm.NewContext()
	t.Cleanup(context.Dispose)
	m, err := context.ParseText(text)
	if err == nil {
		err = m.Verify()
	}
	if err != nil {
		t.Fatalf("the test's IR is invalid: %v", err)
	}
	return m
}

// Run runs only the named passes of a pipeline, with the verifier on, and returns the unit as text.
func Run[U any](t testing.TB, pipeline *pass.Pipeline[U], unit U, names ...string) string {
	t.Helper()
	part := *pipeline
	part.Passes = slices.DeleteFunc(slices.Clone(part.Passes), func(p pass.Pass[U]) bool { return !slices.Contains(names, p.Name) })
	if len(part.Passes) != len(names) {
		t.Fatalf("pipeline %s lacks one of the passes %q", part.Name, names)
	}
	driver := pass.Driver{Kernel: t.Name(), PassOptions: protocol.PassOptions{Verify: true}}
	if err := part.Run(driver, unit); err != nil {
		t.Fatal(err)
	}
	return part.Text(unit)
}

// Equal checks that a module is the expected one, whatever its arguments, blocks and
// instructions are named. It takes those names from the module.
func Equal(t testing.TB, got llvm.Module, want string) {
	t.Helper()
	if err := got.Verify(); err != nil {
		t.Fatalf("%v\n%s", err, got)
	}
	gotText, wantText := canonical(got), canonical(Module(t, want))
	if gotText != wantText {
		t.Errorf("got:\n%s\nwant:\n%s", gotText, wantText)
	}
}

// canonical prints a module with numbers for its local names, and without comments.
func canonical(m llvm.Module) string {
	for _, f := range m.Functions() {
		for _, param := range f.Params() {
			param.SetName("")
		}
		for _, block := range f.Blocks() {
			block.Value().SetName("")
			for _, instruction := range block.Instructions() {
				instruction.SetName("")
			}
		}
	}
	var text strings.Builder
	for line := range strings.Lines(m.String()) {
		line, _, _ = strings.Cut(line, ";")
		line = strings.TrimRight(line, " \n")
		if line != "" {
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}

// Match checks a text against expected lines, as LLVM's FileCheck does. Each must be part of a
// line of the text, in the same order, and "..." in it stands for anything within that line.
// What follows "NOT " must be nowhere in the text.
func Match(t testing.TB, text, expected string) {
	t.Helper()
	lines := strings.Split(text, "\n")
	rest := lines
	for want := range strings.Lines(expected) {
		want, forbidden := strings.CutPrefix(strings.TrimSpace(want), "NOT ")
		matches := func(line string) bool { return containsInOrder(line, strings.Split(want, "...")) }
		switch {
		case want == "":
		case forbidden:
			if slices.ContainsFunc(lines, matches) {
				t.Errorf("found %q in:\n%s", want, text)
			}
		default:
			i := slices.IndexFunc(rest, matches)
			if i < 0 {
				t.Errorf("no %q from line %d on in:\n%s", want, len(lines)-len(rest)+1, text)
				return
			}
			rest = rest[i+1:]
		}
	}
}

func containsInOrder(line string, parts []string) bool {
	for _, part := range parts {
		_, after, found := strings.Cut(line, part)
		if !found {
			return false
		}
		line = after
	}
	return true
}
