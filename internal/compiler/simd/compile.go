// Package simd compiles one kernel to x86-64 machine code that runs whole
// work-groups. docs/vectoriser.md describes how.
package simd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/debugger"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
	"github.com/heddle-cl/heddle/internal/target"
)

// Compile generates one variant of a kernel from a normalised module whose
// built-in functions are linked in. It changes the module.
func Compile(m llvm.Module, request *abi.Generate, memo *Memo, driver pass.Driver) (abi.CPUCode, error) {
	machine, job, err := begin(m, request)
	if err != nil {
		return abi.CPUCode{}, err
	}
	key := fingerprintOf(job)
	if code, ok := memo.code[key]; ok {
		return code, nil
	}
	code, err := finish(machine, job, vector.Options{Verify: driver.Verify})
	if err != nil {
		return abi.CPUCode{}, err
	}
	nameCode(m, request.Kernel.Name)
	if frame.MostBlocks(m) > 4*frame.ManyBlocks {
		// Hoisted constants would each be live in every block, which takes quadratic time.
		llvm.SetOption("-disable-machine-licm=true")
		defer llvm.SetOption("-disable-machine-licm=false")
	}
	if code.Object, err = machine.Object(m); err == nil {
		memo.add(key, code)
	}
	return code, err
}

// Lower is Compile without the last step: it leaves the variant's IR in the module.
func Lower(m llvm.Module, request *abi.Generate, options vector.Options) (abi.CPUCode, error) {
	machine, job, err := begin(m, request)
	if err != nil {
		return abi.CPUCode{}, err
	}
	return finish(machine, job, options)
}

func begin(m llvm.Module, request *abi.Generate) (llvm.Machine, *frame.Job, error) {
	machine, err := machineFor(&request.Target)
	if err != nil {
		return machine, nil, err
	}
	job, err := prepare(machine, m, request)
	if err != nil {
		return machine, nil, fmt.Errorf("kernel %s: %w", request.Kernel.Name, err)
	}
	return machine, job, nil
}

func finish(machine llvm.Machine, job *frame.Job, options vector.Options) (abi.CPUCode, error) {
	code, err := lower(machine, job, options)
	if err != nil {
		return abi.CPUCode{}, fmt.Errorf("kernel %s: %w", job.Kernel.Name, err)
	}
	code.ScratchBytes += job.LocalBytes
	return code, job.Module.Verify()
}

func lower(machine llvm.Machine, job *frame.Job, options vector.Options) (abi.CPUCode, error) {
	mayBeScalar, reason := !needsLanes(job.Module), "the scalar lowering is asked for"
	if !mayBeScalar || !job.Schedule.Scalar && !job.Kernel.Debug {
		code, err := vector.Lower(machine, job, options)
		refusal, refused := errors.AsType[vector.RefusalError](err)
		if !refused || !mayBeScalar {
			return code, err
		}
		reason = string(refusal)
	}
	if options.Explanation != nil {
		options.Explanation.Reason = reason
	}
	return lowerScalar(machine, job)
}

// needsLanes reports whether work-items exchange values within sub-groups, which only vectors can do.
func needsLanes(m llvm.Module) bool {
	return slices.ContainsFunc(m.Functions(), func(function llvm.Value) bool {
		return strings.HasPrefix(function.Name(), frame.Prefix+"sub_group_") && len(function.Users()) > 0
	})
}

// Assembly returns the machine code, as text, of a module that Lower has left.
func Assembly(m llvm.Module, t *target.Target) ([]byte, error) {
	machine, err := machineFor(t)
	if err != nil {
		return nil, err
	}
	return machine.Assembly(m)
}

// CompileVariables returns an object that defines a module's program-scope
// variables, for every variant to share. It changes the module.
func CompileVariables(m llvm.Module, t *target.Target) ([]byte, error) {
	machine, err := machineFor(t)
	if err != nil {
		return nil, err
	}
	machine.Adopt(m)
	debugger.DescribeForHost(m.Handle())
	for _, function := range m.Functions() {
		if !function.IsDeclaration() {
			function.SetLinkage(llvm.Internal)
		}
	}
	if err := machine.RunPasses(m, "globaldce"); err != nil {
		return nil, err
	}
	return machine.Object(m)
}
