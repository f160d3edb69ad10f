package gpu

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/specialise"
)

// Entry is the function that the driver launches. It exists from BuildEntry on.
func (u *Unit) Entry() llvm.Value { return u.Module.Function(abi.GPUEntry) }

// BuildEntry declares the entry, with all that the assumptions promise about its parameters, and
// has it unpack the arguments. Later passes add to it through ExtendEntry.
func (u *Unit) BuildEntry() error {
	if err := u.orderParameters(); err != nil {
		return err
	}
	context := u.Module.Context()
	params := slices.Repeat([]llvm.Type{context.Pointer(u.Target.Spaces.Generic)}, 1+len(u.Kernel.Args))
	for i, arg := range u.Kernel.Args {
		if isBuffer(arg) {
			params[u.parameterOf[i]] = u.Argument(i).Type()
		}
	}
	if !u.Entry().IsNil() {
		u.Entry().SetName("") // a function of the program's
	}
	entry := u.Module.AddFunction(abi.GPUEntry, llvm.FunctionType(context.Void(), params...))

	u.Summary = analysis.Summarise(u.Item())
	specialise.Arguments(u.Generate, u.Item().Params()[firstArgParam:])
	u.AtEnd(entry.AddBlock())
	u.passBytes(0, uint32(descriptorOffset(len(u.Kernel.GPUDescriptors()))))
	for i := range u.Kernel.Args {
		u.arguments = append(u.arguments, u.unpack(i))
	}
	u.RetVoid()
	return nil
}

// ExtendEntry runs build at the end of the entry's last block, and has the entry return after that.
func (u *Unit) ExtendEntry(build func()) {
	blocks := u.Entry().Blocks()
	last := blocks[len(blocks)-1]
	last.Terminator().Erase()
	u.AtEnd(last)
	build()
	u.RetVoid()
}

// CallItem has the entry run one work-item: one of the thread's rows, in a work-group of the grid.
func (u *Unit) CallItem(group llvm.Value, row uint32) {
	own := []llvm.Value{launchParam: u.Entry().Params()[0], groupParam: group, rowParam: u.Word(row)}
	u.Call(u.Item(), append(own, u.arguments...)...)
}

// Buffer returns the entry's parameter for an argument that is a buffer.
func (u *Unit) Buffer(arg int) llvm.Value { return u.Entry().Params()[u.parameterOf[arg]] }

// LaunchField reads, in the entry, the field of the abi.GPULaunch at an offset.
func (u *Unit) LaunchField(offset uintptr, t llvm.Type) llvm.Value {
	return u.Load(t, u.offset(u.Entry().Params()[0], u.size(uint32(offset))))
}

func isBuffer(arg abi.Arg) bool { return arg.Kind == abi.ArgGlobal || arg.Kind == abi.ArgConstant }

// unpack returns the value that the item takes for an argument.
func (u *Unit) unpack(i int) llvm.Value {
	arg, t := u.Kernel.Args[i], u.Argument(i).Type()
	if isBuffer(arg) {
		u.describeBuffer(i)
		return u.Buffer(i)
	}
	address := u.passBytes(u.parameterOf[i], arg.Size)
	switch {
	case arg.Kind == abi.ArgLocal:
		// The mask changes nothing. It tells LLVM that the offset is small and aligned.
		offset := u.Binary(llvm.And, u.Load(u.I32, address), u.Word(1<<20-abi.ArgBlockAlign))
		return u.offset(u.unsizedLocal(localArguments), u.widen(offset))
	case arg.Kind == abi.ArgValue && t.Kind() == llvm.PointerKind:
		return address // of a struct, which the item copies before it changes anything
	}
	return u.Load(t, address).SetAlignment(int(u.alignmentFor(arg.Size)))
}

// passBytes declares a parameter as so many bytes, and returns their address.
func (u *Unit) passBytes(index int, size uint32) llvm.Value {
	entry, place := u.Entry(), llvm.OnParam(index)
	entry.PassByValue(place, llvm.ArrayOf(u.Module.Context().Int(8), uint64(max(size, 1))))
	entry.AddAttribute(place, "align", u.alignmentFor(size))
	// With these, LLVM reads a struct here in place of a private copy that never changes.
	entry.AddAttribute(place, "readonly", 0)
	entry.AddAttribute(place, "noalias", 0)
	return entry.Params()[index]
}

// describeBuffer tells LLVM what it may assume of a buffer. One that is both readonly and noalias
// goes through the read-only cache, which is not coherent, and its loads may cross barriers. So
// nothing may write it during the launch, and no atomic or volatile load may read it.
func (u *Unit) describeBuffer(i int) {
	entry, place := u.Entry(), llvm.OnParam(u.parameterOf[i])
	if u.Assumptions.Aligned {
		entry.AddAttribute(place, "align", uint64(u.Target.VectorBytes))
	}
	constant := u.Kernel.Args[i].Kind == abi.ArgConstant
	if constant || u.Item().HasAttribute(llvm.OnParam(firstArgParam+i), "readonly") {
		entry.AddAttribute(place, "readonly", 0)
	}
	apart := constant || u.restricted[i] || u.Assumptions.Disjoint
	if apart && specialise.MayBeNoAlias(u.Item(), firstArgParam+i, u.Summary) {
		entry.AddAttribute(place, "noalias", 0)
	}
}
