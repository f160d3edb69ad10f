package calls

import (
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// RemoveTailRecursion turns into loops the recursion that needs no stack.
func RemoveTailRecursion(m llvm.Module) error {
	for _, f := range slices.Concat(RecursiveFunctions(m)...) {
		if err := f.RunPasses("sroa,tailcallelim"); err != nil {
			return err
		}
	}
	return nil
}

// RecursiveFunctions returns the sets of functions that call each other.
func RecursiveFunctions(m llvm.Module) [][]llvm.Value {
	// Use lists are far shorter than bodies, and the reversed graph has the same cycles.
	return findCycles(m.Functions(), func(f llvm.Value) (callers []llvm.Value) {
		for _, user := range f.Users() {
			if user.Opcode() == llvm.Call && user.Callee() == f {
				callers = append(callers, user.Block().Function())
			}
		}
		return callers
	})
}

// machine is one function that holds the bodies of all the functions of a cycle. Its parameters are
// the index of the function to run, and the mailbox.
type machine struct {
	llvm.Builder
	module   llvm.Module
	function llvm.Value
	members  []*member
	// mailbox is a struct through which the members' arguments and results pass.
	mailbox []llvm.Type
	stack
}

// member is a function of the cycle.
type member struct {
	function llvm.Value
	entry    llvm.Block
	// firstField is its first argument's place in the mailbox. The result follows the arguments.
	firstField int
	// frame holds its variables that must be in memory, and frameBytes is their size.
	frame      []llvm.Value
	frameBytes uint64
	returns    []llvm.Value
	// sites are the calls of it from within the cycle.
	sites []site
}

// site is a call within the cycle.
type site struct {
	// jump stands in for the call until the machine is wired. It leads to the code after the call.
	jump  llvm.Value
	after llvm.Block
	// live holds the variables that the caller reads after the call.
	live []llvm.Value
}

// RemoveRecursion moves a cycle's bodies into a machine, and leaves each function as a call of that.
// Each call into the cycle gets a stack of stackBytes, or of minFrames of the cycle's largest frames
// if that is more, and traps when it is full.
//
// Every call must be direct. Work-items come to one instruction in different trips of the machine's
// loop, so the cycle must not reach a barrier or a function of a group.
func RemoveRecursion(m llvm.Module, cycle []llvm.Value, stackBytes uint64) error {
	c := m.Context()
	x := &machine{Builder: c.NewBuilder(), module: m}
	defer x.Dispose()
	x.function = m.AddFunction(cycle[0].Name()+".cycle", llvm.FunctionType(c.Void(), c.Int(32), c.Pointer(llvm.PrivateSpace)))
	x.function.SetLinkage(llvm.Internal)
	x.function.AddAttribute(llvm.OnFunction, "convergent", 0)
	x.function.SetOption("no-builtins", "")
	start := x.function.AddBlock()
	x.layOutMailbox(cycle)
	var entries []llvm.Block
	for _, f := range x.members {
		if err := x.adopt(f); err != nil {
			return err
		}
		entries = append(entries, f.entry)
	}
	x.AtEnd(start)
	x.Switch(x.function.Params()[0], entries[0], entries...)
	x.declareStack()
	for _, f := range x.members {
		x.openFrame(f)
	}
	// With every value that crosses a block in a variable, blocks can be split and rewired freely.
	if err := x.function.RunPasses("reg2mem"); err != nil {
		return err
	}
	for _, f := range x.members {
		x.splitAtCalls(f)
	}
	if err := x.function.RunPasses("reg2mem"); err != nil {
		return err
	}
	x.findLiveVariables()
	x.wire(stackBytes)
	for i, f := range x.members {
		x.defineWrapper(f, i)
	}
	return nil
}

func (x *machine) layOutMailbox(cycle []llvm.Value) {
	for _, f := range cycle {
		x.members = append(x.members, &member{function: f, firstField: len(x.mailbox)})
		x.mailbox = append(x.mailbox, f.ValueType().Params()...)
		if result := f.ValueType().Result(); result.Kind() != llvm.VoidKind {
			x.mailbox = append(x.mailbox, result)
		}
	}
}

// field returns the address of a member's argument in a mailbox, or past those of its result.
func (x *machine) field(mailbox llvm.Value, f *member, index int) llvm.Value {
	c := x.module.Context()
	return x.GEP(c.Struct(x.mailbox...), mailbox, llvm.Zero(c.Int(32)), llvm.ConstInt(c.Int(32), uint64(f.firstField+index)))
}

func (x *machine) ownMailbox() llvm.Value { return x.function.Params()[1] }

// adopt moves a member's body into the machine, where it takes its arguments from the mailbox and
// leaves its result there.
func (x *machine) adopt(f *member) error {
	f.entry = f.function.EntryBlock()
	instructions := f.function.Instructions()
	f.function.MoveBodyTo(x.function)
	for _, instruction := range instructions {
		switch instruction.Opcode() {
		case llvm.Alloca:
			if instruction.Operand(0).Kind() != llvm.IntValue {
				return fmt.Errorf("the recursive function %s has an array of variable length", f.function.Name())
			}
			f.frame = append(f.frame, instruction)
		case llvm.Ret:
			x.BeforeWithoutLine(instruction)
			if instruction.NumOperands() > 0 {
				x.Store(instruction.Operand(0), x.field(x.ownMailbox(), f, len(f.function.Params())))
			}
			f.returns = append(f.returns, x.RetVoid())
			instruction.Erase()
		}
	}
	x.BeforeWithoutLine(f.entry.First())
	for i, param := range f.function.Params() {
		value := x.Load(param.Type(), x.field(x.ownMailbox(), f, i))
		if t := f.function.TypeAttribute(llvm.OnParam(i), "byval"); !t.IsNil() {
			own := x.Alloca(t).SetAlignment(max(x.module.AlignOf(t), int(f.function.IntAttribute(llvm.OnParam(i), "align"))))
			size := llvm.ConstInt(x.module.Context().Int(64), x.module.SizeOf(t))
			x.Call(x.module.Intrinsic("llvm.memcpy", own.Type(), value.Type(), size.Type()), own, value, size, llvm.Zero(x.module.Context().Int(1)))
			f.frame, value = append(f.frame, own), x.Cast(llvm.AddrSpaceCast, own, param.Type())
		}
		param.ReplaceWith(value)
	}
	return nil
}

// splitAtCalls ends a block at each call of f, and passes the arguments and the result through the mailbox.
func (x *machine) splitAtCalls(f *member) {
	for _, call := range f.function.Users() {
		if call.Opcode() != llvm.Call || call.Block().Function() != x.function {
			continue
		}
		after, rest := x.function.AddBlock(), call.Block().Instructions()
		x.AtEnd(after)
		if call.Type().Kind() != llvm.VoidKind {
			call.ReplaceWith(x.Load(call.Type(), x.field(x.ownMailbox(), f, len(call.Args()))))
		}
		for _, instruction := range rest[slices.Index(rest, call)+1:] {
			x.Relocate(instruction)
		}
		x.AtEnd(call.Block())
		for i, argument := range call.Args() {
			x.Store(argument, x.field(x.ownMailbox(), f, i))
		}
		f.sites = append(f.sites, site{jump: x.Br(after), after: after})
		call.Erase()
	}
}

// defineWrapper gives a member a body that runs the machine, for callers outside the cycle.
func (x *machine) defineWrapper(f *member, index int) {
	c, params := x.module.Context(), f.function.Params()
	x.AtEnd(f.function.AddBlock())
	mailbox := x.Alloca(c.Struct(x.mailbox...))
	for i, param := range params {
		x.Store(param, x.field(mailbox, f, i))
	}
	result := x.Call(x.function, llvm.ConstInt(c.Int(32), uint64(index)), mailbox)
	if t := f.function.ValueType().Result(); t.Kind() != llvm.VoidKind {
		result = x.Load(t, x.field(mailbox, f, len(params)))
	}
	returnValue(x.Builder, result)
	// What a producer knew of the body need not hold for one that uses a stack and may trap.
	for _, name := range []string{"memory", "willreturn", "speculatable"} {
		f.function.RemoveAttribute(llvm.OnFunction, name)
	}
	for i := range params {
		f.function.RemoveAttribute(llvm.OnParam(i), "noalias")
	}
}
