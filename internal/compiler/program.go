package compiler

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/frontend/hip"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

func (j *job) compile() error {
	if len(j.Compile.Input.IL) > 0 {
		return j.compileWith(j.fromIL)
	}
	err := j.compileWith(j.fromSource)
	// Source lines cost a quarter of a build, so they are fetched only when errors need them.
	if errors.As(err, new(problems)) && !j.Compile.Options.Lines && !j.Compile.Options.Debug {
		j.Compile.Options.Lines = true
		return j.compileWith(j.fromSource)
	}
	return err
}

func (j *job) compileWith(frontEnd func() (llvm.Module, error)) error {
	m, err := frontEnd()
	if err == nil && j.Compile.Executable && len(j.Compile.Input.IL) > 0 { // Clang has pruned a source.
		m, err = prune(m)
	}
	if err != nil {
		return err
	}
	return j.finish(m, j.Compile.Executable)
}

func (j *job) link() error {
	if len(j.Modules) == 0 {
		return errors.New("there is nothing to link")
	}
	executable := !j.Link.Library
	read := j.context.ParseBitcode
	if executable && len(j.Modules) == 1 {
		read = j.context.OpenBitcode // What prune drops need not be read.
	}
	var linked llvm.Module
	for i, bitcode := range j.Modules {
		m, err := read(bitcode)
		if err != nil {
			return fmt.Errorf("cannot read input %d: %w", i+1, err)
		}
		if i == 0 {
			linked = m
		} else if err := linked.Link(m); err != nil {
			return err
		}
	}
	var err error
	if executable {
		linked, err = prune(linked)
		if err != nil {
			return err
		}
	}
	if err := linked.Verify(); err != nil {
		return fmt.Errorf("the inputs are malformed: %w", err)
	}
	return j.finish(linked, executable)
}

// prune returns m without the functions and constants that no kernel can reach.
func prune(m llvm.Module) (llvm.Module, error) {
	for _, symbol := range slices.Concat(m.Functions(), m.Globals()) {
		if symbol.IsDeclaration() {
			continue
		}
		symbol.Detach()
		isFunction := symbol.Kind() == llvm.FunctionValue
		if isFunction && !symbol.IsKernel() || !isFunction && symbol.IsReadOnly() {
			symbol.SetLinkage(llvm.Internal)
		}
	}
	return extract(m)
}

// finish makes m the job's result.
func (j *job) finish(m llvm.Module, executable bool) error {
	if executable {
		g, err := j.complete(m)
		if err != nil {
			return err
		}
		j.response.Program, err = describe(g)
		if err != nil {
			return err
		}
	}
	j.response.Bitcode = m.Bitcode()
	j.response.BitcodeDigest = sha256.Sum256(j.response.Bitcode)
	return nil
}

// complete makes a linked module an executable: one whose every call can be inlined.
func (j *job) complete(m llvm.Module) (*graph, error) {
	if err := bindInstructions(m); err != nil {
		return nil, err
	}
	addConstructorKernel(m)
	dropIgnoredQueries(m)
	if err := makeCallsDirect(m); err != nil {
		return nil, err
	}
	g := newGraph(m, j.library)
	unreached, err := defineUnreached(g)
	if err != nil {
		return nil, err
	}
	if err := checkReferences(g); err != nil {
		return nil, err
	}
	for _, f := range unreached {
		if err := j.warn(undefinedText(f) + ", in code that is never reached"); err != nil {
			return nil, err
		}
	}
	shareEscapingConstants(g)
	recursive, err := j.removeRecursion(g)
	if err != nil {
		return nil, err
	}
	if recursive {
		g = newGraph(m, j.library)
	}
	if err := checkLimits(g); err != nil {
		return nil, err
	}
	redefined, err := hip.DefineArguments(m)
	if redefined {
		g = newGraph(m, j.library)
	}
	return g, err
}

// warn adds a line to the log, as far as the options for warnings let it.
func (j *job) warn(text string) error {
	switch {
	case j.Compile != nil && slices.Contains(j.Compile.Options.Warnings, "-w"):
	case j.Compile != nil && slices.Contains(j.Compile.Options.Warnings, "-Werror"):
		return errors.New(text)
	default:
		j.response.Log += "warning: " + text + "\n"
	}
	return nil
}
