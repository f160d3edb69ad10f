package simd

import (
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/unspecified"
	"github.com/heddle-cl/heddle/internal/round"
)

// The scalar lowering runs one work-item at a time: in a loop, or as coroutines
// when there are barriers. It shares no analysis with the vectoriser, so it
// serves as a reference.

const (
	scalarCleanup = "globaldce,function(lower-expect,sroa,early-cse,simplifycfg,loop-mssa(licm),adce)"
	// loopPasses fill the lanes with trips of a work-item's own loops.
	loopPasses = "function(" + combine + ",loop(loop-rotate,indvars),loop-vectorize,slp-vectorizer,vector-combine," + combine + ",simplifycfg)"

	// stackBudget is how much private memory stays on the stack.
	stackBudget = abi.CPUStackBytes / 8
)

var scalarLowering = pass.Register(pass.Pipeline[*lowering]{
	Name: "scalar",
	Passes: []pass.Pass[*lowering]{
		{Name: "variables", Run: pass.Infallible(hideUnsetVariables)},
		{Name: "lower", Run: lowerScalar},
		{Name: "loops", Run: vectoriseLoops, After: []string{"lower"}, Optional: true},
		{Name: "fills", Run: pass.Infallible(dropFills), After: []string{"loops"}},
	},
	Verify: (*lowering).verify,
	Text:   (*lowering).text,
})

// hideUnsetVariables fills the variables again, local ones on the stack too, since LLVM's optimiser is to see them once more.
func hideUnsetVariables(l *lowering) {
	if !l.Schedule.Quick && !l.Kernel.Debug {
		unspecified.InitialiseVariables(l.Item)
	}
}

func dropFills(l *lowering) { unspecified.DropFills(l.Module) }

func lowerScalar(l *lowering) error {
	job, code := l.Job, &l.code
	if !job.Kernel.Debug && !job.Item.HasLines() {
		job.Module.StripDebugInfo()
	}
	job.Item.SetLinkage(llvm.Internal)
	frame.DefineExpect(job.Module)
	privateBytes := evictLargeArrays(job)
	code.Interleaving, code.Lanes = [3]uint32{1, 1, 1}, 1
	var err error
	alone := job.Assumptions.LocalSize == abi.SingleItem
	code.Yields = !alone && yieldAfterPolls(job)
	switch {
	case alone || !code.Yields && job.Module.Function(frame.Prefix+"barrier").IsNil():
		code.ScratchBytes, err = privateBytes, loopOverItems(job)
	case job.Schedule.Quick:
		code.ScratchItemBytes, err = resumeItems(job, privateBytes)
	default:
		code.ScratchItemBytes, err = suspendItems(job, privateBytes)
	}
	if err != nil {
		return err
	}
	if job.Schedule.Quick {
		return job.Machine.RunPasses(job.Module, "globaldce")
	}
	return job.Machine.RunPasses(job.Module, scalarCleanup)
}

// vectoriseLoops serves a launch that has too few work-items to fill the lanes, or that timing may find better off so.
func vectoriseLoops(l *lowering) error {
	few := l.Schedule.TypicalSize == abi.SingleItem && !l.Schedule.Scalar
	if !few && !l.Schedule.Deviations.Has(abi.OneLane) || l.Kernel.Debug {
		return nil
	}
	return l.Machine.RunPasses(l.Module, loopPasses)
}

func loopOverItems(job *frame.Job) error {
	var answers map[string]llvm.Value
	entry := job.Entry(func(f *frame.Frame) {
		f.For(f.Word(0), f.Size[2], 1, func(z llvm.Value) {
			f.For(f.Word(0), f.Size[1], 1, func(y llvm.Value) {
				f.For(f.Word(0), f.Size[0], 1, func(x llvm.Value) {
					answers = itemQueries(f, [3]llvm.Value{x, y, z}, f.Spare)
					f.Call(job.Item, f.Args...)
				})
			})
		})
	})
	defer entry.Close()
	return bindItem(entry, answers, nil)
}

func suspendItems(job *frame.Job, privateBytes uint64) (uint64, error) {
	grid := frame.Grid{
		Extent:      func(f *frame.Frame) [3]llvm.Value { return f.Size },
		Step:        [3]int{1, 1, 1},
		MemoryBytes: privateBytes,
	}
	var answers map[string]llvm.Value
	return job.EntryWithCoroutines(grid,
		func(c *frame.Coroutine) {
			answers = itemQueries(c.Frame, c.First, c.Memory)
			c.Call(job.Item, c.Args...)
		},
		func(c *frame.Coroutine) error {
			return bindItem(c.Frame, answers, c)
		})
}

// itemQueries answers the queries that differ between work-items.
func itemQueries(f *frame.Frame, id [3]llvm.Value, private llvm.Value) map[string]llvm.Value {
	answers := map[string]llvm.Value{"private_base": private}
	for d, suffix := range frame.Dimensions {
		answers["local_id"+suffix] = id[d]
		answers["global_id"+suffix] = f.Add(f.Query("global_base"+suffix), id[d])
	}
	return answers
}

// bindItem inlines the work-item function into the frame and implements its primitives.
// Without a coroutine, the group has one work-item or the kernel no barrier.
func bindItem(f *frame.Frame, answers map[string]llvm.Value, coroutine *frame.Coroutine) error {
	helpers := f.Job.Helpers()
	if f.Job.Kernel.Debug {
		exposeFrame(f)
	}
	onlyLines := !f.Job.Kernel.Debug && f.Job.Item.HasLines()
	if err := f.Job.Machine.RunPasses(f.Module, "always-inline"); err != nil {
		return err
	}
	if onlyLines {
		keepOnlyLines(f.Module)
	}
	for _, helper := range helpers {
		b := frame.Within(f.Module, helper)
		err := bindPrimitives(&frame.Frame{Builder: b, Job: f.Job}, nil, nil)
		b.Close()
		if err != nil {
			return err
		}
	}
	return bindPrimitives(f, answers, coroutine)
}

func bindPrimitives(f *frame.Frame, answers map[string]llvm.Value, coroutine *frame.Coroutine) error {
	for _, block := range f.Function.Blocks() {
		for _, instruction := range block.Instructions() {
			if op := instruction.Opcode(); frame.Divides(op) {
				f.Before(instruction)
				instruction.SetOperand(1, f.SafeDivisor(op, instruction.Operand(0), instruction.Operand(1)))
			}
			name := frame.Primitive(instruction)
			if name == "" {
				continue
			}
			f.Before(instruction)
			answer := answers[name]
			if answer.IsNil() {
				answer = f.Query(name)
			}
			switch function, sleef := strings.CutPrefix(name, "sleef_"); {
			case name == "barrier" && coroutine == nil:
			case name == "barrier":
				coroutine.Barrier()
			case name == yieldPrimitive:
				coroutine.Yield()
			case sleef:
				instruction.ReplaceWith(f.Sleef(&f.Job.Target, function, instruction.Args()))
			case strings.HasPrefix(name, frame.MathPrefix):
				instruction.ReplaceWith(f.Job.Instructions.Math(f.Builder, name, instruction.Args()))
			case !answer.IsNil():
				instruction.ReplaceWith(answer)
			default:
				return fmt.Errorf("the scalar lowering has no %s", frame.Prefix+name)
			}
			instruction.Erase()
		}
	}
	return nil
}

// evictLargeArrays moves private arrays that would overflow the stack to memory
// that starts at the query private_base, and returns that memory's size.
func evictLargeArrays(job *frame.Job) uint64 {
	m, c := job.Module, job.Module.Context()
	b := c.NewBuilder()
	defer b.Dispose()
	var kept, evicted uint64
	for _, array := range job.Item.Blocks()[0].Instructions() {
		if array.Opcode() != llvm.Alloca {
			continue
		}
		size := m.SizeOf(array.AllocatedType())
		if kept+size <= stackBudget {
			kept += size
			continue
		}
		array.DropLifetimes()
		b.Before(array)
		base := b.Call(m.Declare(frame.Prefix+"private_base", llvm.FunctionType(array.Type())))
		array.ReplaceWith(b.GEP(c.Int(8), base, llvm.ConstInt(c.Int(64), evicted)))
		array.Erase()
		evicted += round.Up(size, abi.ArgBlockAlign)
	}
	return evicted
}
