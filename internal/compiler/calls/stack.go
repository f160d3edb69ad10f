package calls

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/round"
)

const (
	// minFrames is the depth that a cycle reaches however large its frames are.
	minFrames = 16
	// siteBytes holds the index of the call to return to.
	siteBytes = 4
)

// stack is a machine's. It grows upwards. A function's frame holds its variables that must be in memory.
// A call pushes the caller's live values above that, and last the index of its site.
type stack struct {
	// memory is a placeholder until the size is known.
	memory llvm.Value
	// top is a variable that holds the number of bytes in use.
	top llvm.Value
	// alignment is that of the memory, and divides the size of all that is pushed.
	alignment uint64
}

func (x *machine) declareStack() {
	c := x.module.Context()
	x.alignment = siteBytes
	for _, f := range x.members {
		for _, variable := range f.frame {
			x.alignment = max(x.alignment, uint64(variable.Alignment()))
		}
	}
	x.BeforeWithoutLine(x.function.EntryBlock().First())
	x.memory, x.top = x.Alloca(c.Int(8)), x.Alloca(c.Int(64))
	x.Store(x.bytes(0), x.top)
}

func (x *machine) bytes(n uint64) llvm.Value { return llvm.ConstInt(x.module.Context().Int(64), n) }

func (x *machine) used() llvm.Value { return x.Load(x.module.Context().Int(64), x.top) }

func (x *machine) address(base llvm.Value, offset uint64) llvm.Value {
	return x.GEP(x.module.Context().Int(8), x.memory, x.Binary(llvm.Add, base, x.bytes(offset)))
}

// openFrame moves a member's variables to the stack.
func (x *machine) openFrame(f *member) {
	x.BeforeWithoutLine(f.entry.First())
	base := x.used()
	var addresses []llvm.Value
	for _, variable := range f.frame {
		offset := round.Up(f.frameBytes, uint64(variable.Alignment()))
		addresses = append(addresses, x.address(base, offset))
		f.frameBytes = offset + variable.Operand(0).Uint()*x.module.SizeOf(variable.AllocatedType())
	}
	f.frameBytes = round.Up(f.frameBytes, x.alignment)
	x.Store(x.Binary(llvm.Add, base, x.bytes(f.frameBytes)), x.top)
	for i, variable := range f.frame {
		variable.DropLifetimes()
		variable.ReplaceWith(addresses[i])
		variable.Erase()
	}
}

// findLiveVariables notes, for each site, the variables that reg2mem made and that are read after it.
func (x *machine) findLiveVariables() {
	graph := analysis.NewCFG(x.function)
	sites, order := map[llvm.Block]*site{}, map[llvm.Value]int{}
	for _, f := range x.members {
		for i := range f.sites {
			sites[f.sites[i].after] = &f.sites[i]
		}
	}
	for i, instruction := range x.function.Instructions() {
		order[instruction] = i
	}
	for _, variable := range x.function.EntryBlock().Instructions() {
		if variable.Opcode() != llvm.Alloca || variable == x.memory || variable == x.top {
			continue
		}
		for block := range liveAtStart(variable, graph, order) {
			if s := sites[block]; s != nil {
				s.live = append(s.live, variable)
			}
		}
	}
}

// liveAtStart returns the blocks from whose start a path reads a variable before it writes it.
func liveAtStart(variable llvm.Value, graph *analysis.CFG, order map[llvm.Value]int) map[llvm.Block]bool {
	accesses := variable.Users()
	slices.SortFunc(accesses, func(a, b llvm.Value) int { return order[a] - order[b] })
	live, writes := map[llvm.Block]bool{}, map[llvm.Block]bool{}
	var pending []llvm.Block
	for _, access := range accesses {
		if access.Opcode() == llvm.Store {
			writes[access.Block()] = true
		} else if !writes[access.Block()] {
			pending = append(pending, access.Block())
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if live[pending[0]] {
			continue
		}
		live[pending[0]] = true
		for _, predecessor := range graph.Preds[pending[0]] {
			if !writes[predecessor] {
				pending = append(pending, predecessor)
			}
		}
	}
	return live
}

// savedLayout returns where a call puts each live value, and the size of all that it pushes.
func (x *machine) savedLayout(s *site) (offsets []uint64, size uint64) {
	for _, variable := range s.live {
		offset := round.Up(size, uint64(x.savedAlignment(variable)))
		offsets, size = append(offsets, offset), offset+x.module.SizeOf(variable.AllocatedType())
	}
	return offsets, round.Up(size+siteBytes, x.alignment)
}

func (x *machine) savedAlignment(variable llvm.Value) int {
	return min(x.module.AlignOf(variable.AllocatedType()), int(x.alignment))
}

// wire turns calls and returns into jumps, and gives the stack its size.
func (x *machine) wire(stackBytes uint64) {
	var largestFrame, largestCall uint64
	for _, f := range x.members {
		largestFrame = max(largestFrame, f.frameBytes)
		for i := range f.sites {
			_, size := x.savedLayout(&f.sites[i])
			largestCall = max(largestCall, size)
		}
	}
	capacity := max(stackBytes, minFrames*(largestFrame+largestCall))
	overflow := AddTrap(x.Builder, x.function)
	for _, f := range x.members {
		var resumptions []llvm.Block
		for i := range f.sites {
			x.wireCall(f, i, capacity, overflow)
			resumptions = append(resumptions, x.addResumption(&f.sites[i]))
		}
		x.wireReturns(f, resumptions)
	}
	x.BeforeWithoutLine(x.memory)
	x.memory.ReplaceWith(x.Alloca(llvm.ArrayOf(x.module.Context().Int(8), capacity)).SetAlignment(int(x.alignment)))
	x.memory.Erase()
}

func (x *machine) wireCall(callee *member, index int, capacity uint64, overflow llvm.Block) {
	s := &callee.sites[index]
	offsets, size := x.savedLayout(s)
	push := x.function.AddBlock()
	x.BeforeWithoutLine(s.jump)
	base := x.used()
	x.CondBr(x.ICmp(llvm.ULE, base, x.bytes(capacity-size-callee.frameBytes)), push, overflow)
	s.jump.Erase()

	x.AtEnd(push)
	for i, variable := range s.live {
		x.Store(x.Load(variable.AllocatedType(), variable), x.address(base, offsets[i])).SetAlignment(x.savedAlignment(variable))
	}
	x.Store(llvm.ConstInt(x.module.Context().Int(32), uint64(index)), x.address(base, size-siteBytes))
	x.Store(x.Binary(llvm.Add, base, x.bytes(size)), x.top)
	x.Br(callee.entry)
}

// addResumption returns a block that pops what a call pushed, and goes on after the call.
func (x *machine) addResumption(s *site) llvm.Block {
	offsets, size := x.savedLayout(s)
	block := x.function.AddBlock()
	x.AtEnd(block)
	base := x.Binary(llvm.Sub, x.used(), x.bytes(size))
	x.Store(base, x.top)
	for i, variable := range s.live {
		x.Store(x.Load(variable.AllocatedType(), x.address(base, offsets[i])).SetAlignment(x.savedAlignment(variable)), variable)
	}
	x.Br(s.after)
	return block
}

// wireReturns has a member pop its frame, and resume its caller. With an empty stack the machine ends.
func (x *machine) wireReturns(f *member, resumptions []llvm.Block) {
	pop, resume, leave := x.function.AddBlock(), x.function.AddBlock(), x.function.AddBlock()
	for _, end := range f.returns {
		x.BeforeWithoutLine(end)
		x.Br(pop)
		end.Erase()
	}
	x.AtEnd(pop)
	top := x.Binary(llvm.Sub, x.used(), x.bytes(f.frameBytes))
	x.Store(top, x.top)
	x.CondBr(x.ICmp(llvm.EQ, top, x.bytes(0)), leave, resume)
	x.AtEnd(leave)
	x.RetVoid()
	x.AtEnd(resume)
	index := x.Load(x.module.Context().Int(32), x.address(x.Binary(llvm.Sub, top, x.bytes(siteBytes)), 0))
	x.Switch(index, resumptions[0], resumptions...)
}
