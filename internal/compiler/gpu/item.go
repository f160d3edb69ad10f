package gpu

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// The item's parameters: these three, then the kernel's arguments.
const (
	launchParam = iota // the address of the abi.GPULaunch
	groupParam         // the index in x, within the grid, of the work-group whose work to do
	rowParam           // which of the thread's work-items in y to do
	firstArgParam
)

const itemName = "kernel.item"

// Item is the function that runs one work-item. It exists from BuildItem until the entry takes it in.
func (u *Unit) Item() llvm.Value { return u.Module.Function(itemName) }

// Argument returns the item's parameter for one of the kernel's arguments.
func (u *Unit) Argument(i int) llvm.Value { return u.Item().Params()[firstArgParam+i] }

// LaunchRecord returns the item's parameter that points to the abi.GPULaunch.
func (u *Unit) LaunchRecord() llvm.Value { return u.Item().Params()[launchParam] }

// BuildItem makes the item, which calls the kernel.
//
// A kernel that does not depend on its work-group size gets a test of the range around it, so that
// the runtime may pad the grid. That is sound because such a kernel has no barrier or sub-group
// function at which the threads that skip it would be missed.
func (u *Unit) BuildItem() error {
	body := u.Module.Function(u.Kernel.Name)
	if body.IsNil() || len(body.Params()) != len(u.Kernel.Args) {
		return errors.New("the module does not hold the kernel")
	}
	body.SetName("kernel.body")
	body.SetLinkage(llvm.Internal)
	body.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
	for i := range body.Params() {
		u.restricted[i] = body.HasAttribute(llvm.OnParam(i), "noalias")
	}

	context := u.Module.Context()
	params := append([]llvm.Type{context.Pointer(u.Target.Spaces.Generic), u.I32, u.I32}, body.ValueType().Params()...)
	item := u.Module.AddFunction(itemName, llvm.FunctionType(context.Void(), params...))
	start, run, end := item.AddBlock(), item.AddBlock(), item.AddBlock()
	u.AtEnd(start)
	inside := llvm.AllOnes(context.Int(1))
	if !u.Kernel.Uses.Has(abi.UsesGroups) {
		for dim := range 3 {
			inside = u.Binary(llvm.And, inside, u.isInRange(dim))
		}
	}
	u.CondBr(inside, run, end)
	u.AtEnd(run)
	u.Call(body, item.Params()[firstArgParam:]...)
	u.Br(end)
	u.AtEnd(end)
	u.RetVoid()
	return nil
}

// Inline moves into the item every function that takes a pointer, or that calls a primitive or a
// convergent intrinsic: later passes count on finding those there. Plain arithmetic, such as a sine,
// is left to the optimiser's judgement.
func (u *Unit) Inline() error {
	standalone, item := map[llvm.Value]bool{}, u.Item()
	// The image primitives are large until a known format lets most of them fold away. So they go
	// into the item then, and with them all that calls them. So do the queries, for PassDescriptors.
	if u.Assumptions.Images != (abi.ImageTraits{}) {
		for _, f := range u.Module.Functions() {
			if strings.HasPrefix(f.Name(), analysis.PrimitivePrefix+"image_") || strings.Contains(f.Name(), "get_image_") {
				standalone[f] = false
			}
		}
	}
	for _, f := range u.Module.Functions() {
		if f.IsDeclaration() || f == item {
			continue
		}
		f.RemoveOption("no-builtins") // it would keep the function out of callers that lack it
		// To LLVM, noalias also rules out the writes of other work-items across a barrier.
		for i := range f.Params() {
			f.RemoveAttribute(llvm.OnParam(i), "noalias")
		}
		if !canStandAlone(f, standalone) {
			f.RemoveAttribute(llvm.OnFunction, "noinline")
			f.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
		}
	}
	return u.RunPasses("always-inline,globaldce")
}

func canStandAlone(f llvm.Value, known map[llvm.Value]bool) bool {
	if f.IsDeclaration() {
		return f.IntrinsicName() != "" && !f.HasAttribute(llvm.OnFunction, "convergent")
	}
	can, seen := known[f]
	if seen {
		return can
	}
	known[f] = false
	for _, param := range f.Params() {
		if param.Type().Kind() == llvm.PointerKind {
			return false
		}
	}
	for _, instruction := range f.Instructions() {
		if instruction.Opcode() == llvm.Call && !canStandAlone(instruction.Callee(), known) {
			return false
		}
	}
	known[f] = true
	return true
}

// perDimension holds the primitives whose names end in _x, _y and _z.
var perDimension = map[string]func(*Unit, int) llvm.Value{
	"global_id":           (*Unit).globalID,
	"global_size":         (*Unit).globalSize,
	"global_offset":       (*Unit).globalOffset,
	"local_id":            (*Unit).localID,
	"local_size":          (*Unit).localSize,
	"enqueued_local_size": (*Unit).enqueuedSize,
	"group_id":            (*Unit).groupID,
	"num_groups":          (*Unit).groups,
}

// LowerPrimitives replaces the primitives that depend on the launch, all of whose calls must be in
// the item. The others are in the target's overlay of the built-in library.
func (u *Unit) LowerPrimitives() {
	for _, f := range u.Module.Functions() {
		name, isPrimitive := strings.CutPrefix(f.Name(), analysis.PrimitivePrefix)
		if !isPrimitive || !f.IsDeclaration() {
			continue
		}
		for _, call := range f.Users() {
			u.Before(call)
			value := u.primitive(name, call.Type())
			if !value.IsNil() {
				Replace(call, value)
			}
		}
	}
}

// launch is only measured.
var launch abi.GPULaunch

func (u *Unit) primitive(name string, result llvm.Type) llvm.Value {
	switch {
	case name == "work_dim" && u.Assumptions.OneGrid:
		return llvm.ConstInt(result, uint64(u.Assumptions.Dims))
	case name == "work_dim":
		return u.field(unsafe.Offsetof(launch.WorkDim), result, 0)
	case name == "arrivals":
		return u.field(unsafe.Offsetof(launch.Arrivals), result, 0)
	case name == "printf_buffer":
		return u.field(unsafe.Offsetof(launch.Printf), result, 0)
	}
	for dim, suffix := range []string{"_x", "_y", "_z"} {
		query, found := strings.CutSuffix(name, suffix)
		if found && perDimension[query] != nil {
			return perDimension[query](u, dim)
		}
	}
	return llvm.Value{}
}
