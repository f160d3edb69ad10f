package nvptx

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Sizes of code are in instructions.
const (
	// registerArrayBytes is the size of the largest private array that is better off in registers.
	registerArrayBytes = 512
	// wholeLoopSize bounds a loop that is unrolled completely, and partLoopSize one that is not.
	wholeLoopSize, partLoopSize = 1200, 256
	// largeKernel is where unrolling stops paying for the time that it takes to compile.
	largeKernel = 3000
	// ownHint marks our hints, which must go if the trip count turns out to be unknown.
	ownHint = "heddle.unroll"
)

// unroll goes well past LLVM's usual limits. A private array can live in registers only if every
// index is a constant, and a GPU overlaps only the loads that have no branch between them.
func (c *compilation) unroll() error {
	const (
		inline = "cgscc(inline),"
		tidy   = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm))"
		depth  = 3
	)
	entry := c.module.Function(abi.GPUEntry)
	if !survey(entry).loops {
		return nil
	}
	err := c.machine.RunPasses(c.module, inline+tidy)
	branches := append(c.arrayLoops(entry), c.shortLoops(entry)...)
	for round := 0; err == nil && len(branches) > 0 && round < depth; round++ {
		for _, branch := range branches {
			if !hasUnrollHint(branch) {
				branch.SetLoopHints(llvm.LoopHint{Name: "llvm.loop.unroll.full"}, llvm.LoopHint{Name: ownHint})
			}
		}
		err = c.machine.RunPasses(c.module, "function(loop(indvars,loop-unroll-full)),"+tidy)
		for _, block := range entry.Blocks() {
			if branch := block.Terminator(); slices.Contains(branch.LoopHints(), ownHint) {
				branch.SetLoopHints()
			}
		}
		branches = c.shortLoops(entry)
	}
	hintLongLoops(entry)
	return err
}

func hasUnrollHint(branch llvm.Value) bool {
	return slices.ContainsFunc(branch.LoopHints(), func(hint string) bool { return strings.HasPrefix(hint, "llvm.loop.unroll") })
}

// countedLoop is an inner loop whose trip count is known when it starts.
type countedLoop struct {
	branch llvm.Value
	// trips is 0 unless it is a constant.
	trips, size int64
	// straight says that the body has no branch.
	straight bool
}

// countedLoops leaves out those for which the source has a wish of its own.
func countedLoops(f llvm.Value) []countedLoop {
	var found []countedLoop
	for _, l := range flowOf(f).innerLoops() {
		if counter, ok := l.counter(); ok && !hasUnrollHint(l.latch.Terminator()) {
			var size int64
			for block := range l.body {
				size += sizeOf(block)
			}
			found = append(found, countedLoop{l.latch.Terminator(), counter.trips(), max(size, 1), len(l.body) == 1})
		}
	}
	return found
}

// sizeOf estimates the GPU's instructions, which have one lane each.
func sizeOf(block llvm.Block) (size int64) {
	for _, instruction := range block.Instructions() {
		switch op := instruction.Opcode(); {
		case op == llvm.Phi || op == llvm.ShuffleVector || op == llvm.ExtractElement || op == llvm.InsertElement:
		case op != llvm.Load && instruction.Type().Kind() == llvm.VectorKind:
			size += int64(instruction.Type().Len())
		default:
			size++
		}
	}
	return size
}

// shortLoops returns the branches that close loops to be unrolled completely.
func (c *compilation) shortLoops(f llvm.Value) (branches []llvm.Value) {
	room := largeKernel*int64(c.code.Rows) - int64(survey(f).size)
	for _, l := range countedLoops(f) {
		limit := int64(partLoopSize)
		if l.straight {
			limit = wholeLoopSize
		}
		if growth := l.trips * l.size; growth > 0 && growth <= min(limit, room) {
			branches, room = append(branches, l.branch), room-growth
		}
	}
	return branches
}

// hintLongLoops has the optimiser put several trips of a loop in one.
func hintLongLoops(f llvm.Value) {
	loops := countedLoops(f)
	room := int64(largeKernel-survey(f).size) / int64(max(len(loops), 1))
	for _, l := range loops {
		count := int64(4) // the trips left over need a loop of their own
		switch {
		case l.straight && l.trips != 0:
			count = 16
		case l.straight:
			count = 8 // so many words fill a sector of the cache
		}
		for count > 1 && count*l.size > min(partLoopSize, room/2) {
			count /= 2
		}
		if count > 1 {
			l.branch.SetLoopHints(llvm.LoopHint{Name: "llvm.loop.unroll.count", Count: uint32(count)})
		}
	}
}

// arrayLoops returns the branches that feed a counter on which an index into a small private
// array depends. Those that close loops are among them.
func (c *compilation) arrayLoops(f llvm.Value) []llvm.Value {
	var branches []llvm.Value
	seen := map[llvm.Value]bool{}
	var trace func(llvm.Value)
	trace = func(index llvm.Value) {
		switch op := index.Opcode(); {
		case op == 0 || op == llvm.Load || op == llvm.Call || seen[index]:
			return
		case op == llvm.Phi:
			for i := range index.NumOperands() {
				branches = append(branches, index.IncomingBlock(i).Terminator())
			}
		}
		seen[index] = true
		for i := range index.NumOperands() {
			trace(index.Operand(i))
		}
	}
	var visit func(llvm.Value)
	visit = func(pointer llvm.Value) {
		for _, user := range pointer.Users() {
			if op := user.Opcode(); op == llvm.GEP || op == llvm.AddrSpaceCast {
				trace(user)
				visit(user)
			}
		}
	}
	for _, instruction := range instructions(f) {
		if instruction.Opcode() == llvm.Alloca && c.module.SizeOf(instruction.AllocatedType()) <= registerArrayBytes {
			visit(instruction)
		}
	}
	return branches
}
