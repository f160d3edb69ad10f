package simd

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/round"
)

// LLVM compiles a coroutine three times, and recomputes long chains of values after each pause. Quick
// code instead keeps every value that leaves its block in the work-item's record. Its function
// returns at a barrier or a yield, and the next call jumps to where it left off.

// resumeItems defines the entry point, and returns the size of a work-item's record. The record starts
// with the privateBytes that evictLargeArrays has moved there.
func resumeItems(job *frame.Job, privateBytes uint64) (uint64, error) {
	c := job.Module.Context()
	marker := job.Module.Declare("heddle.pause", llvm.FunctionType(c.Int(1), c.Int(64)))
	definePause(job.Module.Function(frame.Prefix+"barrier"), marker, frame.AtBarrier)
	definePause(job.Module.Function(frame.Prefix+yieldPrimitive), marker, frame.Yielded)
	job.Item.SetLinkage(llvm.External)
	if err := job.Machine.RunPasses(job.Module, "always-inline"); err != nil {
		return 0, err
	}
	job.Item.SetLinkage(llvm.Internal)
	if err := job.Item.RunPasses("reg2mem"); err != nil {
		return 0, err
	}
	recordBytes := makeResumable(job, marker, privateBytes)
	var answers map[string]llvm.Value
	entry := job.EntryWithSteps(privateBytes, recordBytes, func(f *frame.Frame, id [3]llvm.Value, record llvm.Value) {
		answers = itemQueries(f, id, record)
		f.Call(job.Item, f.Args...)
	})
	defer entry.Close()
	return recordBytes, bindItem(entry, answers, nil)
}

// definePause gives a primitive a body whose inlining ends a block with a call of the marker.
func definePause(primitive, marker llvm.Value, why frame.State) {
	if primitive.IsNil() {
		return
	}
	primitive.SetLinkage(llvm.Internal)
	primitive.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
	b := frame.NewBuilder(primitive.Module(), primitive)
	defer b.Close()
	after, never := primitive.AddBlock(), primitive.AddBlock()
	b.CondBr(b.Call(marker, b.Word(int64(why))), after, never)
	b.AtEnd(never)
	b.Unreachable()
	b.AtEnd(after)
	b.RetVoid()
}

// makeResumable needs a function in which only variables are used outside their block.
func makeResumable(job *frame.Job, marker llvm.Value, stateOffset uint64) (recordBytes uint64) {
	m, item := job.Module, job.Item
	b := frame.Within(m, item)
	defer b.Close()
	start, dispatch := item.EntryBlock(), item.AddBlock()
	dispatch.MoveBefore(start)
	b.AtEnd(dispatch)
	record := b.Call(m.Declare(frame.Prefix+"private_base", llvm.FunctionType(b.Ptr)))
	// An address is worked out where it is used: the dispatch runs once for every pause.
	at := func(offset uint64) llvm.Value { return b.Offset(record, b.Word(int64(offset))) }
	resume := b.Switch(b.Load(b.I64, at(stateOffset+frame.ResumeOffset)), start)

	for i, pause := range marker.Users() {
		block, point := pause.Block(), b.Word(int64(i+1))
		jump := block.Terminator()
		resume.AddCase(point, jump.Successors()[0])
		b.Before(jump)
		b.Store(pause.Operand(0), at(stateOffset))
		b.Store(point, at(stateOffset+frame.ResumeOffset))
		b.RetVoid()
		jump.Erase()
		pause.Erase()
	}

	recordBytes = stateOffset + frame.StepStateBytes
	isNoVariable := func(v llvm.Value) bool { return v.Opcode() != llvm.Alloca }
	for _, variable := range slices.DeleteFunc(item.Instructions(), isNoVariable) {
		offset := round.Up(recordBytes, uint64(variable.Alignment()))
		recordBytes = offset + m.SizeOf(variable.AllocatedType())
		variable.DropLifetimes()
		for _, user := range variable.Users() {
			b.Before(user)
			for i := range user.NumOperands() {
				if user.Operand(i) == variable {
					user.SetOperand(i, at(offset))
				}
			}
		}
		variable.Erase()
	}
	return round.Up(recordBytes, abi.ArgBlockAlign)
}
