package nvptx

import (
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// The item function's parameters: these three, then the kernel's arguments.
const (
	launchParam = iota // the address of the abi.GPULaunch
	blockParam         // the index in x of the block whose work to do
	rowParam           // which of the thread's rows to do
	firstArgParam
)

// buildItem makes the function that runs one work-item, if that lies in the range.
func (c *compilation) buildItem() error {
	body := c.module.Function(c.kernel.Name)
	if body.IsNil() || len(body.Params()) != len(c.kernel.Args) {
		return errors.New("the module does not hold the kernel")
	}
	body.SetName("kernel.body")
	body.SetLinkage(llvm.Internal)
	body.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
	for i := range body.Params() {
		c.restricted = append(c.restricted, body.HasAttribute(llvm.OnParam(i), "noalias"))
	}

	context := c.module.Context()
	params := append([]llvm.Type{context.Pointer(genericSpace), c.i32, c.i32}, body.ValueType().Params()...)
	c.item = c.module.AddFunction("kernel.item", llvm.FunctionType(context.Void(), params...))
	start, run, end := c.item.AddBlock(), c.item.AddBlock(), c.item.AddBlock()
	c.AtEnd(start)
	inside := llvm.AllOnes(context.Int(1))
	if !c.kernel.Uses.Has(abi.UsesGroups) {
		for dim := range 3 {
			inside = c.Binary(llvm.And, inside, c.isInRange(dim))
		}
	}
	c.CondBr(inside, run, end)
	c.AtEnd(run)
	c.Call(body, c.item.Params()[firstArgParam:]...)
	c.Br(end)
	c.AtEnd(end)
	c.RetVoid()
	return nil
}

// inline moves into the item all code that deals with memory or with the work-item's place. Plain
// arithmetic, such as a sine, is left to the optimiser's judgement.
func (c *compilation) inline() error {
	pure := map[llvm.Value]bool{}
	// The image functions are large until they are left with one format.
	knowsFormats := slices.ContainsFunc(slices.Collect(c.assumed.Known.All()), func(known abi.KnownValue) bool { return c.kernel.Args[known.Arg].Kind == abi.ArgImage })
	for _, f := range c.module.Functions() {
		if f.IsDeclaration() || f == c.item {
			continue
		}
		f.RemoveOption("no-builtins") // it would keep the function out of callers that lack it
		// To LLVM, noalias also rules out the writes of other work-items across a barrier.
		for i := range f.Params() {
			f.RemoveAttribute(llvm.OnParam(i), "noalias")
		}
		if knowsFormats && strings.Contains(f.Name(), "image") || !isPure(f, pure) {
			f.RemoveAttribute(llvm.OnFunction, "noinline")
			f.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
		}
	}
	return c.machine.RunPasses(c.module, "always-inline,globaldce")
}

func isPure(f llvm.Value, known map[llvm.Value]bool) bool {
	if f.IsDeclaration() {
		return f.IntrinsicName() != "" && !f.HasAttribute(llvm.OnFunction, "convergent")
	}
	pure, seen := known[f]
	if seen {
		return pure
	}
	known[f] = false
	for _, param := range f.Params() {
		if param.Type().Kind() == llvm.PointerKind {
			return false
		}
	}
	for _, instruction := range instructions(f) {
		if instruction.Opcode() == llvm.Call && !isPure(instruction.Callee(), known) {
			return false
		}
	}
	known[f] = true
	return true
}

// perDimension holds the primitives that end in _x, _y and _z.
var perDimension = map[string]func(*compilation, int) llvm.Value{
	"global_id":           (*compilation).globalID,
	"global_size":         (*compilation).globalSize,
	"global_offset":       (*compilation).globalOffset,
	"local_id":            (*compilation).localID,
	"local_size":          (*compilation).localSize,
	"enqueued_local_size": (*compilation).enqueuedSize,
	"group_id":            (*compilation).groupID,
	"num_groups":          (*compilation).groups,
}

// lowerPrimitives replaces the primitives that depend on the launch. The others are in the
// built-in library's overlay.
func (c *compilation) lowerPrimitives() error {
	for _, f := range c.module.Functions() {
		name, isPrimitive := strings.CutPrefix(f.Name(), "__heddle_")
		if !isPrimitive || !f.IsDeclaration() {
			continue
		}
		for _, call := range f.Users() {
			c.Before(call)
			if value := c.primitive(name, call.Type()); !value.IsNil() {
				replace(call, value)
			}
		}
	}
	return nil
}

// layout is only measured.
var layout abi.GPULaunch

func (c *compilation) primitive(name string, result llvm.Type) llvm.Value {
	switch {
	case name == "work_dim" && c.plain():
		return llvm.ConstInt(result, uint64(c.assumed.Dims))
	case name == "work_dim":
		return c.field(unsafe.Offsetof(layout.WorkDim), result, 0)
	case name == "arrivals":
		return c.field(unsafe.Offsetof(layout.Arrivals), result, 0)
	case name == "printf_buffer":
		return c.field(unsafe.Offsetof(layout.Printf), result, 0)
	}
	for dim, axis := range axes {
		if query, ok := strings.CutSuffix(name, "_"+axis); ok && perDimension[query] != nil {
			return perDimension[query](c, dim)
		}
	}
	return llvm.Value{}
}
