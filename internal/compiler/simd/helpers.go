package simd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// The vectoriser needs every access and branch in one function, and a kernel that reaches a hash's
// rounds through dozens of calls would grow without bound. Past a budget, the long runs of arithmetic
// in a much-called function become helpers: functions from values to values, which are vectorised
// once. The rest of the function is inlined as usual.
//
// A run moves down to the next instruction that may write or branch. That is sound because its
// operations only compute, and nothing in between uses their results.

const (
	// inlineBudget is the most instructions that inlining may add before helpers are made.
	inlineBudget = 20000
	// leastHelperSize and operationsPerValue make a call cheap beside the work that it does.
	leastHelperSize    = 200
	operationsPerValue = 6
	// assumedUnrolling is how much a function grows if it has a loop with an unroll pragma.
	assumedUnrolling = 12
)

// shareArithmetic makes the job's Helpers, in a module whose functions are yet to be inlined.
func shareArithmetic(job *frame.Job) error {
	shared := findShared(job)
	if len(shared) == 0 {
		return nil
	}
	relaxAlignment(job) // The optimiser would rely on it.
	for _, f := range shared {
		f.RemoveAttribute(llvm.OnFunction, "alwaysinline")
		f.SetLinkage(llvm.External)
	}
	if err := job.Machine.RunPasses(job.Module, "always-inline"); err != nil {
		return err
	}
	for _, f := range shared {
		if err := f.RunPasses(frame.Pipeline(scalarPasses, len(f.Blocks()))); err != nil {
			return err
		}
		for _, block := range f.Blocks() {
			outlineRuns(job, block)
		}
		f.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
		f.SetLinkage(llvm.Internal)
	}
	return nil
}

// findShared returns the innermost large functions that are called often, if their copies pass the budget.
func findShared(job *frame.Job) (shared []llvm.Value) {
	calls := newCallGraph(job)
	growth, holdsShared := 0, map[llvm.Value]bool{}
	for _, f := range calls.calleesFirst {
		copies, size := calls.copiesOf(f), calls.size[f]
		if copies > 1 && asksForUnrolling(f) {
			size *= assumedUnrolling
		}
		if !holdsShared[f] && !calls.tied[f] && copies > 2 && size >= 2*leastHelperSize {
			shared, growth, holdsShared[f] = append(shared, f), growth+(copies-1)*size, true
		}
		for _, caller := range callersOf(f) {
			holdsShared[caller] = holdsShared[caller] || holdsShared[f]
		}
	}
	if growth <= inlineBudget {
		return nil
	}
	return shared
}

func asksForUnrolling(f llvm.Value) bool {
	return slices.ContainsFunc(f.Blocks(), func(b llvm.Block) bool {
		hints, _ := b.Terminator().Attachment("llvm.loop")
		return slices.ContainsFunc(hints, func(hint llvm.Value) bool {
			text := hint.String()
			return strings.Contains(text, "llvm.loop.unroll.") && !strings.Contains(text, "disable")
		})
	})
}

// outlineRuns goes through a block backwards, so that it meets each user before its operands.
func outlineRuns(job *frame.Job, block llvm.Block) {
	var end llvm.Value
	var run []llvm.Value
	// needed holds the operands of what stays between the run's start and its end.
	needed := map[llvm.Value]bool{}
	for _, v := range slices.Backward(block.Instructions()) {
		switch op := v.Opcode(); {
		case onlyComputes(v) && !needed[v]:
			run = append(run, v)
		case onlyComputes(v) || op == llvm.Load || op == llvm.GEP || op == llvm.AddrSpaceCast || op == llvm.Phi:
			for i := 0; i < v.NumOperands() && op != llvm.Phi; i++ {
				needed[v.Operand(i)] = true
			}
		default:
			outline(job, run, end)
			end, run = v, nil
			clear(needed)
		}
	}
	outline(job, run, end)
}

// onlyComputes reports whether an instruction is one that a helper may hold.
func onlyComputes(v llvm.Value) bool {
	switch v.Opcode() {
	case llvm.Add, llvm.Sub, llvm.Mul, llvm.Shl, llvm.LShr, llvm.AShr, llvm.And, llvm.Or, llvm.Xor, llvm.FAdd, llvm.FSub, llvm.FMul,
		llvm.FDiv, llvm.FNeg, llvm.Trunc, llvm.ZExt, llvm.SExt, llvm.FPToUI, llvm.FPToSI, llvm.UIToFP, llvm.SIToFP, llvm.FPTrunc,
		llvm.FPExt, llvm.FCmp:
		return true
	case llvm.ICmp, llvm.Select, llvm.Freeze, llvm.BitCast, llvm.ExtractElement, llvm.InsertElement, llvm.ShuffleVector:
		return isNumeric(v.Type()) && isNumeric(v.Operand(0).Type())
	case llvm.Call:
		_, hasVectorForm := ir.Intrinsics[v.Callee().IntrinsicName()]
		return hasVectorForm && isNumeric(v.Type())
	}
	return false
}

func isNumeric(t llvm.Type) bool {
	if t.Kind() == llvm.VectorKind {
		t = t.Element()
	}
	return slices.Contains([]llvm.TypeKind{llvm.IntegerKind, llvm.HalfKind, llvm.FloatKind, llvm.DoubleKind}, t.Kind())
}

// outline replaces a run, which is listed backwards, by a call before its end, if that pays.
func outline(job *frame.Job, run []llvm.Value, end llvm.Value) {
	if len(run) < leastHelperSize {
		return
	}
	slices.Reverse(run)
	inRun, place := map[llvm.Value]bool{}, map[llvm.Value]int{}
	for _, v := range run {
		inRun[v] = true
	}
	var inputs, outputs []llvm.Value
	for _, v := range run {
		for i := range v.NumOperands() {
			if _, known := place[v.Operand(i)]; !known && !inRun[v.Operand(i)] && !v.Operand(i).IsConstant() {
				place[v.Operand(i)], inputs = len(inputs), append(inputs, v.Operand(i))
			}
		}
		if slices.ContainsFunc(v.Users(), func(user llvm.Value) bool { return !inRun[user] }) {
			outputs = append(outputs, v)
		}
	}
	if len(outputs) == 0 || len(run) < operationsPerValue*(len(inputs)+len(outputs)) {
		return
	}
	m := job.Module
	results := m.Context().Struct(typesOf(outputs)...)
	helper := m.AddFunction(fmt.Sprint(frame.HelperPrefix, len(job.Helpers())), llvm.FunctionType(results, typesOf(inputs)...))
	job.ConfigureHelper(helper)

	b := m.Context().NewBuilder()
	defer b.Dispose()
	b.Before(end)
	call := b.Call(helper, inputs...)
	for i, v := range outputs {
		replaceUses(v, b.ExtractValue(call, i), func(user llvm.Value) bool { return !inRun[user] })
	}
	b.AtEnd(helper.AddBlock())
	for _, v := range run {
		b.Relocate(v)
	}
	for i, param := range helper.Params() {
		replaceUses(inputs[i], param, func(user llvm.Value) bool { return inRun[user] })
	}
	all := llvm.Poison(results)
	for i, v := range outputs {
		all = b.InsertValue(all, v, i)
	}
	b.Ret(all)
	for _, v := range helper.Instructions() {
		v.DropLine()
	}
}

func typesOf(values []llvm.Value) (types []llvm.Type) {
	for _, v := range values {
		types = append(types, v.Type())
	}
	return types
}

func replaceUses(old, with llvm.Value, in func(user llvm.Value) bool) {
	for _, user := range old.Users() {
		for i := range user.NumOperands() {
			if user.Operand(i) == old && in(user) {
				user.SetOperand(i, with)
			}
		}
	}
}
