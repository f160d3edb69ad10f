// Package frame generates what the scalar and the vector lowering share: the
// entry point, the loop over work-groups, the answers to a kernel's queries,
// and calls into SLEEF.
package frame

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Prefix starts the name of every function in builtins/primitives.h.
const Prefix = "__heddle_"

// Dimensions are the suffixes of per-dimension queries.
var Dimensions = [3]string{"_x", "_y", "_z"}

// Primitive returns the name, without Prefix, of the primitive that an
// instruction calls, or "".
func Primitive(instruction llvm.Value) string {
	if instruction.Opcode() != llvm.Call {
		return ""
	}
	if name, ok := strings.CutPrefix(instruction.Callee().Name(), Prefix); ok && instruction.Callee().IsDeclaration() {
		return name
	}
	return ""
}

// Job is one kernel, ready to be lowered.
type Job struct {
	abi.Generate
	Machine      llvm.Machine
	Instructions Instructions
	Module       llvm.Module
	// Item runs one work-item. It calls only intrinsics and primitives, and Helpers.
	Item   llvm.Value
	Params []llvm.Type
	// LocalBytes is the size of the local variables, which start at the query
	// local_base. It is a multiple of abi.ArgBlockAlign.
	LocalBytes uint64
	// Structs says which parameters are the address of their argument's bytes.
	Structs       []bool
	PrivateCopies []PrivateCopy
	// InLockStep says that the work-items of a sub-group may pass values through memory with no barrier.
	InLockStep bool
	// OneAtATime says that nothing but speed asks for vectors, which quick code then does without.
	OneAtATime bool
	// EndsWithFence says that some stores reach other threads only after one.
	EndsWithFence bool
	// InlinedSize becomes abi.CPUCode.Instructions.
	InlinedSize int
	// Lines takes the source lines of vector code while that is emitted.
	Lines *llvm.LineTable
}

// Frame is a function that runs part of one work-group.
type Frame struct {
	*Builder
	Job *Job
	// Args are the values of the kernel's parameters.
	Args []llvm.Value
	// Size is the size of this work-group.
	Size [3]llvm.Value
	// Spare is the scratch memory after the local variables.
	Spare llvm.Value

	launch, scratch llvm.Value
	group, origin   [3]llvm.Value
	queries         map[string]llvm.Value
}

// Query returns the value of a primitive that is the same for the whole group,
// or nil. Besides those of primitives.h there are local_base; global_base_x and
// its kin, the group's first global id; and the addresses local_start,
// local_end, scratch_end and stack_end.
func (f *Frame) Query(name string) llvm.Value { return f.queries[name] }

// Entry defines abi.CPUEntry, with group generating the code for one
// work-group. The caller closes the frame.
func (j *Job) Entry(group func(*Frame)) *Frame {
	c := j.Module.Context()
	word, pointer := c.Int(64), c.Pointer(0)
	f := j.open(abi.CPUEntry, pointer, pointer, word, word)
	params := f.Function.Params()
	f.Function.AddAttribute(llvm.OnParam(0), "noalias", 0)
	f.Function.AddAttribute(llvm.OnParam(0), "readonly", 0)
	f.Function.AddAttribute(llvm.OnParam(1), "noalias", 0)

	var counts, ids [3]llvm.Value
	for d := range ids {
		counts[d], ids[d] = f.queries["num_groups"+Dimensions[d]], f.Variable(word)
	}
	row := f.Binary(llvm.UDiv, params[2], counts[0])
	f.Store(f.Binary(llvm.URem, params[2], counts[0]), ids[0])
	f.Store(f.Binary(llvm.URem, row, counts[1]), ids[1])
	f.Store(f.Binary(llvm.UDiv, row, counts[1]), ids[2])

	runGroups := func() {
		f.For(f.Word(0), params[3], 1, func(i llvm.Value) {
			f.Store(f.Add(params[2], i), f.Offset(f.scratch, f.Word(-8))).SetVolatile(true)
			f.enter([3]llvm.Value{f.Get(ids[0]), f.Get(ids[1]), f.Get(ids[2])})
			group(f)
			carry := f.Bool(true)
			for d, id := range f.group {
				next := f.Add(id, f.IntCast(carry, word, false))
				carry = f.ICmp(llvm.EQ, next, counts[d])
				f.Store(f.Select(carry, f.Word(0), next), ids[d])
			}
		})
	}
	f.withPrivateCopies(func() { f.If(f.ICmp(llvm.NE, params[3], f.Word(0)), runGroups) })
	if j.EndsWithFence {
		f.Fence(llvm.SequentiallyConsistent)
	}
	f.RetVoid()
	return f
}

// Configure prepares a function for becoming machine code.
func (j *Job) Configure(function llvm.Value) {
	function.AddAttribute(llvm.OnFunction, "nounwind", 0)
	j.Instructions.Configure(function)
	// A large frame must not step over the stack's guard page.
	function.SetOption("probe-stack", "inline-asm")
}

// HelperPrefix starts the name of a helper that the vectoriser may meet: a function from values to values.
const HelperPrefix = "heddle.helper."

// ConfigureHelper is Configure for such a function.
func (j *Job) ConfigureHelper(function llvm.Value) {
	j.Configure(function)
	function.SetLinkage(llvm.Internal)
	function.AddAttribute(llvm.OnFunction, "noinline", 0)
	Pure(function)
}

// Helpers lists the functions that are not inlined, until the Item is lowered.
func (j *Job) Helpers() []llvm.Value {
	return slices.DeleteFunc(j.Module.Functions(), func(f llvm.Value) bool { return !f.HasAttribute(llvm.OnFunction, "noinline") || f.IsDeclaration() })
}

// open starts a function whose first parameters are the launch and the scratch.
func (j *Job) open(name string, params ...llvm.Type) *Frame {
	function := j.Module.AddFunction(name, llvm.FunctionType(j.Module.Context().Void(), params...))
	function.AddAttribute(llvm.OnParam(1), "align", abi.ArgBlockAlign)
	j.Configure(function)
	f := &Frame{Builder: NewBuilder(j.Module, function), Job: j, queries: map[string]llvm.Value{}}
	f.launch, f.scratch = function.Params()[0], function.Params()[1]
	f.readLaunch()
	f.readArgs()
	return f
}

func (f *Frame) field(t llvm.Type, offset uintptr) llvm.Value {
	return f.Load(t, f.Offset(f.launch, f.Word(int64(offset))))
}

func (f *Frame) readLaunch() {
	var launch abi.CPULaunch
	for d, suffix := range Dimensions {
		at := uintptr(8 * d)
		f.queries["global_size"+suffix] = f.field(f.I64, unsafe.Offsetof(launch.GlobalSize)+at)
		f.queries["global_offset"+suffix] = f.field(f.I64, unsafe.Offsetof(launch.GlobalOffset)+at)
		f.queries["num_groups"+suffix] = f.field(f.I64, unsafe.Offsetof(launch.Groups)+at)
		size := f.Word(int64(f.Job.Assumptions.LocalSize[d]))
		if !f.Job.FixedSize() {
			size = f.field(f.I64, unsafe.Offsetof(launch.LocalSize)+at)
		}
		f.queries["enqueued_local_size"+suffix] = size
		if !f.Job.Kernel.Uses.Has(abi.UsesGroups) {
			f.origin[d] = f.field(f.I64, unsafe.Offsetof(launch.Origin)+at)
		}
	}
	f.queries["work_dim"] = f.field(f.I32, unsafe.Offsetof(launch.WorkDim))
	f.queries["printf_buffer"] = f.field(f.Context.Pointer(1), unsafe.Offsetof(launch.Printf))
	f.queries["enqueue_tree"] = f.field(f.Context.Pointer(1), unsafe.Offsetof(launch.EnqueueTree))
	f.queries["arrivals"] = f.field(f.Context.Pointer(1), unsafe.Offsetof(launch.Arrivals))
	variables := f.Offset(f.scratch, f.field(f.I64, unsafe.Offsetof(launch.ArgLocalBytes)))
	f.Spare = f.Offset(variables, f.Word(int64(f.Job.LocalBytes)))
	f.queries["local_base"] = f.Cast(llvm.AddrSpaceCast, variables, f.Context.Pointer(3))

	address := func(pointer llvm.Value) llvm.Value { return f.Cast(llvm.PtrToInt, pointer, f.I64) }
	f.queries["local_start"], f.queries["local_end"] = address(f.scratch), address(f.Spare)
	f.queries["scratch_end"] = f.Add(address(f.scratch), f.field(f.I64, unsafe.Offsetof(launch.ScratchBytes)))
	// A coroutine starts a few stack arguments deeper than it resumes.
	top := f.Call(f.Module.Intrinsic("llvm.frameaddress", f.Ptr), llvm.Zero(f.I32))
	f.queries["stack_end"] = f.Add(address(top), f.Word(64))
}

func (f *Frame) readArgs() {
	var launch abi.CPULaunch
	block := f.field(f.Ptr, unsafe.Offsetof(launch.Args))
	for i, t := range f.Job.Params {
		arg := f.Job.Kernel.Args[i]
		slot := f.Offset(block, f.Word(int64(arg.Offset)))
		var value llvm.Value
		switch {
		case f.Job.Structs[i]:
			value = f.Cast(llvm.AddrSpaceCast, slot, t)
		case arg.Kind == abi.ArgLocal:
			value = f.Cast(llvm.AddrSpaceCast, f.Offset(f.scratch, f.Load(f.I64, slot)), t)
		default:
			value = f.Load(t, slot).SetAlignment(1)
		}
		f.Args = append(f.Args, value)
	}
}

// enter answers the queries that depend on the group.
func (f *Frame) enter(group [3]llvm.Value) {
	f.group = group
	for d, suffix := range Dimensions {
		size := f.queries["enqueued_local_size"+suffix]
		first := f.Mul(group[d], size)
		if !f.origin[d].IsNil() {
			first = f.Add(first, f.origin[d])
		}
		if !f.Job.FixedSize() {
			size = f.Min(size, f.Binary(llvm.Sub, f.queries["global_size"+suffix], first))
		}
		f.Size[d] = size
		f.queries["local_size"+suffix] = size
		f.queries["group_id"+suffix] = group[d]
		f.queries["global_base"+suffix] = f.Add(first, f.queries["global_offset"+suffix])
	}
}

// FixedSize reports whether the work-group size is known.
func (j *Job) FixedSize() bool { return j.Assumptions.LocalSize[0] != 0 }
