// Package simd compiles one kernel to a CPU's machine code that runs whole work-groups, with
// work-items in the lanes of vectors. docs/vectoriser.md describes how.
package simd

import (
	"errors"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/debugger"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/transform"
	"github.com/heddle-cl/heddle/internal/target"
)

// Compile generates one variant of a kernel from a normalised module whose built-in functions are
// linked in. It changes the module.
func Compile(m llvm.Module, request *abi.Generate, memo *Memo, driver pass.Driver) (abi.CPUCode, error) {
	if request.Schedule.Quick {
		return compileQuickly(m, request, driver)
	}
	job, err := prepare(m, request, driver)
	if err != nil {
		return abi.CPUCode{}, err
	}
	key := fingerprintOf(job)
	if code, ok := memo.code[key]; ok {
		return code, nil
	}
	code, err := finish(job, driver)
	if err == nil {
		memo.add(key, code)
	}
	return code, err
}

// finish takes a prepared job to machine code.
func finish(job *frame.Job, driver pass.Driver) (abi.CPUCode, error) {
	l := &lowering{Job: job}
	if err := l.lower(driver, nil); err != nil {
		return abi.CPUCode{}, err
	}
	err := machinePasses.Run(driver, l)
	return l.code, err
}

// machinePasses are LLVM's code generator. They are a pipeline so that the driver times them.
var machinePasses = pass.Register(pass.Pipeline[*lowering]{
	Name:   "machine",
	Passes: []pass.Pass[*lowering]{{Name: "object", Run: generateObject}},
	Verify: func(*lowering) error { return nil },
	Text:   (*lowering).text,
})

func generateObject(l *lowering) (err error) {
	nameCode(l.Module, l.Kernel.Name)
	const manyRegions = 32
	if frame.MostBlocks(l.Module) > 4*frame.ManyBlocks || l.kernel != nil && len(l.kernel.Regions) > manyRegions {
		// Hoisted constants would each be live in every block, which takes quadratic time.
		llvm.SetOption("-disable-machine-licm=true")
		defer llvm.SetOption("-disable-machine-licm=false")
		// So does strength reduction in a long row of loops.
		llvm.SetOption("-disable-lsr=true")
		defer llvm.SetOption("-disable-lsr=false")
	}
	l.code.Object, err = l.Machine.Object(l.Module)
	return err
}

// Lower is Compile without the last step: it leaves the variant's IR in the module, and explains it.
func Lower(m llvm.Module, request *abi.Generate, driver pass.Driver, explanation *abi.Explanation) (abi.CPUCode, error) {
	job, err := prepare(m, request, driver)
	if err != nil {
		return abi.CPUCode{}, err
	}
	l := &lowering{Job: job}
	err = l.lower(driver, explanation)
	return l.code, err
}

// lower replaces a job's work-item function by abi.CPUEntry. The explanation may be nil.
func (l *lowering) lower(driver pass.Driver, explanation *abi.Explanation) error {
	job := l.Job
	mayBeScalar := !needsLanes(job.Module)
	var err error = scalarReason(job)
	if !mayBeScalar || job.InLockStep || !job.Schedule.Scalar && !job.Kernel.Debug && !job.OneAtATime {
		err = l.vectorise(driver, explanation)
	}
	if refusal, refused := errors.AsType[transform.RefusalError](err); refused && mayBeScalar {
		err = l.lowerScalarly(driver, explanation)
		l.code.Reason = string(refusal)
	}
	if err == nil {
		err = job.Instructions.Legalise(job.Module)
	}
	if err != nil {
		return err
	}
	l.code.ScratchBytes += job.LocalBytes
	return job.Module.Verify()
}

// scalarReason words why a job does not go to the vectoriser, if it does not.
func scalarReason(job *frame.Job) transform.RefusalError {
	switch {
	case job.Kernel.Debug:
		return "it is built for a debugger, with -g"
	case job.Checks == abi.CheckAll:
		return "it is checked for races"
	case job.Schedule.Deviations.Has(abi.OneLane):
		return "its schedule is one-lane, which timing or HEDDLE_SCHEDULE chose"
	case job.Schedule.Scalar:
		return "HEDDLE_CPU_WIDTH is scalar"
	}
	return "it is quick code"
}

// lowering is what the steps that generate the entry point work on.
type lowering struct {
	*frame.Job
	// kernel is the vectoriser's own form.
	kernel *transform.Kernel
	code   abi.CPUCode
}

func (l *lowering) verify() error { return l.Module.Verify() }

func (l *lowering) text() string { return l.Module.String() }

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
