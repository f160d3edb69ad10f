package compiler

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

func (j *job) compile() error {
	frontEnd := j.fromSource
	if len(j.Compile.Input.IL) > 0 {
		frontEnd = j.fromIL
	}
	m, err := frontEnd()
	if err != nil {
		return err
	}
	return j.finish(m, j.Compile.Executable)
}

func (j *job) link() error {
	if len(j.Modules) == 0 {
		return errors.New("there is nothing to link")
	}
	var linked llvm.Module
	for i, bitcode := range j.Modules {
		m, err := j.context.ParseBitcode(bitcode)
		if err == nil {
			err = m.Verify()
		}
		if err != nil {
			return fmt.Errorf("cannot read input %d: %w", i+1, err)
		}
		if i == 0 {
			linked = m
		} else if err := linked.Link(m); err != nil {
			return err
		}
	}
	return j.finish(linked, !j.Link.Library)
}

// finish makes m the job's result.
func (j *job) finish(m llvm.Module, executable bool) error {
	if executable {
		if err := runConstructors(m); err != nil {
			return err
		}
		g := newGraph(m)
		if problems := check(g, j.library); problems != "" {
			j.response.Log += problems
			return errLogged
		}
		var err error
		if j.response.Program, err = describe(g); err != nil {
			return err
		}
	}
	j.response.Bitcode = m.Bitcode()
	j.response.BitcodeDigest = sha256.Sum256(j.response.Bitcode)
	return nil
}

const constructorList = "llvm.global_ctors"

// runConstructors turns the constructors of C++ objects at program scope into initial values.
func runConstructors(m llvm.Module) error {
	pending := func() bool {
		list := m.Global(constructorList)
		return !list.IsNil() && list.ValueType().Len() > 0
	}
	if !pending() {
		return nil
	}
	if err := (llvm.Machine{}).RunPasses(m, "cgscc(inline,function(sroa,early-cse,simplifycfg)),globalopt"); err != nil {
		return err
	}
	if pending() {
		return errors.New("a program-scope object has a constructor that cannot be evaluated at build time")
	}
	return nil
}
