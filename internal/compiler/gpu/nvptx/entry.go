package nvptx

import (
	"fmt"
	"slices"
	"strconv"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/specialise"
)

// buildEntry makes the kernel that the driver launches, with all that the variant promises about
// its parameters.
func (c *compilation) buildEntry() error {
	context := c.module.Context()
	params := slices.Repeat([]llvm.Type{context.Pointer(genericSpace)}, 1+len(c.kernel.Args))
	for i, arg := range c.kernel.Args {
		if isBuffer(arg) {
			params[c.parameterOf[i]] = c.argument(i).Type()
		}
	}
	if other := c.module.Function(abi.GPUEntry); !other.IsNil() {
		other.SetName("")
	}
	entry := c.module.AddFunction(abi.GPUEntry, llvm.FunctionType(context.Void(), params...))
	entry.UsePTXKernelConvention()
	if block := c.assumed.LocalSize; c.plain() {
		entry.SetOption("nvvm.reqntid", fmt.Sprintf("%d,%d,%d", block[0], block[1], block[2]))
	} else {
		entry.SetOption("nvvm.maxntid", strconv.Itoa(abi.MaxBlockSize))
	}

	facts := survey(c.item)
	specialise.Arguments(c.Builder, c.request, c.item, c.item.Params()[firstArgParam:])
	c.AtEnd(entry.AddBlock())
	c.synchronises = facts.synchronises
	args := []llvm.Value{launchParam: c.passBytes(entry, 0, uint32(unsafe.Sizeof(layout))), blockParam: {}, rowParam: {}}
	for i := range c.kernel.Args {
		args = append(args, c.passArgument(entry, i, facts))
	}

	if c.schedule.DependentLaunch {
		c.awaitEarlierKernel(entry)
	}
	c.runItems(entry, args, facts)
	c.RetVoid()
	c.code.Signals = c.schedule.DependentLaunch && !facts.synchronises && c.tables == nil
	c.item.SetLinkage(llvm.Internal)
	c.item.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
	return c.machine.RunPasses(c.module, "always-inline")
}

// runItems has each thread run its work-items.
func (c *compilation) runItems(entry llvm.Value, args []llvm.Value, facts facts) {
	if c.tables == nil {
		c.code.Repeat = c.chooseRepeat(facts)
	}
	block := c.register("ctaid", 0, (c.blockLimit(0)-1)/c.code.Repeat+1)
	first := c.exactly(llvm.Mul, block, c.word(c.code.Repeat))
	runItem := func(i llvm.Value) {
		args[blockParam] = c.exactly(llvm.Add, first, i)
		for row := range c.code.Rows {
			args[rowParam] = c.word(row)
			c.Call(c.item, args...)
		}
	}
	if c.tables != nil {
		c.runWithTables(entry, runItem)
		return
	}
	for i := range c.code.Repeat {
		runItem(c.word(i))
	}
}

// launchField reads from the launch record in the entry.
func (c *compilation) launchField(entry llvm.Value, offset uintptr, t llvm.Type) llvm.Value {
	return c.Load(t, c.GEP(c.module.Context().Int(8), entry.Params()[0], c.size(uint32(offset))))
}

func isBuffer(arg abi.Arg) bool { return arg.Kind == abi.ArgGlobal || arg.Kind == abi.ArgConstant }

// argument returns the item's parameter for one of the kernel's arguments.
func (c *compilation) argument(i int) llvm.Value { return c.item.Params()[firstArgParam+i] }

// passBytes declares a parameter as so many bytes, and returns their address.
func (c *compilation) passBytes(entry llvm.Value, index int, size uint32) llvm.Value {
	place := llvm.OnParam(index)
	entry.PassByValue(place, llvm.ArrayOf(c.module.Context().Int(8), uint64(max(size, 1))))
	entry.AddAttribute(place, "align", uint64(byteAlign(size)))
	entry.AddAttribute(place, "readonly", 0)
	// With both attributes, LLVM reads the parameter in place of a private copy that never changes.
	// That is sound unless the kernel asks whether a pointer is private.
	if index == 0 || len(c.callsOf("llvm.nvvm.isspacep.local")) == 0 {
		entry.AddAttribute(place, "noalias", 0)
	}
	return entry.Params()[index]
}

func (c *compilation) passArgument(entry llvm.Value, i int, facts facts) llvm.Value {
	arg, t := c.kernel.Args[i], c.argument(i).Type()
	if isBuffer(arg) {
		c.describeBuffer(entry, i, facts)
		return entry.Params()[c.parameterOf[i]]
	}
	address := c.passBytes(entry, c.parameterOf[i], arg.Size)
	switch {
	case arg.Kind == abi.ArgLocal:
		offset := c.Binary(llvm.And, c.Load(c.i32, address), llvm.ConstInt(c.i32, 1<<20-abi.ArgBlockAlign))
		return c.GEP(c.module.Context().Int(8), c.externalShared(localArguments), c.widen(offset))
	case arg.Kind == abi.ArgValue && t.Kind() == llvm.PointerKind:
		return address // of a struct, which inlining has copied if the kernel changes it
	}
	return c.Load(t, address).SetAlignment(byteAlign(arg.Size))
}

// describeBuffer tells LLVM what it may assume of a buffer. One that overlaps no other and is only
// read goes through the read-only cache, and its loads may move anywhere.
func (c *compilation) describeBuffer(entry llvm.Value, i int, facts facts) {
	place, constant := llvm.OnParam(c.parameterOf[i]), c.kernel.Args[i].Kind == abi.ArgConstant
	if c.assumed.Aligned {
		entry.AddAttribute(place, "align", abi.PTXBufferAlign)
	}
	readOnly := constant || c.item.HasAttribute(llvm.OnParam(firstArgParam+i), "readonly")
	if readOnly {
		entry.AddAttribute(place, "readonly", 0)
	}
	summary := analysis.Summary{Synchronises: facts.synchronises, Polls: facts.polls}
	if (constant || c.restricted[i] || c.assumed.Disjoint) && specialise.MayBeNoAlias(c.item, firstArgParam+i, summary) {
		entry.AddAttribute(place, "noalias", 0)
	}
}

// chooseRepeat gives each thread of a short kernel several work-items. Starting blocks would
// otherwise take as long as running them, and too few loads would be in flight to fill the bus.
func (c *compilation) chooseRepeat(facts facts) uint32 {
	const shortKernel = 160 // instructions
	if c.kernel.Uses.Has(abi.UsesGroups) || facts.loops || facts.synchronises || facts.size > shortKernel || c.strides() || c.code.Rows > 1 {
		return 1
	}
	return max(c.schedule.MaxCoarsening[0], 1)
}

// awaitEarlierKernel waits for the kernel before this one in the stream. The assembler may lift a
// load through the read-only cache above that wait, but not above an exit, so one follows that is
// never taken.
func (c *compilation) awaitEarlierKernel(entry llvm.Value) {
	c.intrinsic("llvm.nvvm.griddepcontrol.wait")
	never, body := entry.AddBlock(), entry.AddBlock()
	dims := c.launchField(entry, unsafe.Offsetof(layout.WorkDim), c.i32)
	c.CondBr(c.ICmp(llvm.EQ, dims, llvm.Zero(c.i32)), never, body)
	c.AtEnd(never)
	c.RetVoid()
	c.AtEnd(body)
}
