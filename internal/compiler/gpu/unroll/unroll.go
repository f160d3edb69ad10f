// Package unroll unrolls a GPU kernel's loops well past LLVM's usual limits. A private array can live
// in registers only if every index is a constant, and a GPU overlaps only the loads that have no
// branch between them.
//
// It puts hints on loops, and makes some countable. LLVM decides whether a loop can be unrolled, convergent calls and
// all, so a wrong estimate here costs time and never changes a result.
package unroll

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

const (
	// ownHint marks our hints, which must go if the trip count turns out to be unknown.
	ownHint = "heddle.unroll"
	// nestDepth is how many levels of a nest of loops are unrolled completely.
	nestDepth = 3
	tidy      = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm))"
)

// Run unrolls the entry's short loops completely, and has the optimiser unroll the others in part.
func Run(u *gpu.Unit) error {
	if !analysis.Summarise(u.Entry()).Loops {
		return nil
	}
	if err := u.RunPasses("cgscc(inline)," + tidy); err != nil {
		return err
	}
	// The source's pragmas come first, since a loop around an unrolled one is then innermost.
	branches := slices.Concat(pragmaLoops(u), arrayLoops(u), shortLoops(u))
	for round := 0; len(branches) > 0 && round < nestDepth; round++ {
		if err := unrollCompletely(u, branches); err != nil {
			return err
		}
		branches = shortLoops(u)
	}
	if !u.Schedule.Deviations.Has(abi.NoUnrolling) {
		countStridedLoops(u)
		hintLongLoops(u)
	}
	return nil
}

// unrollCompletely takes the branches that close loops. It ignores any others.
func unrollCompletely(u *gpu.Unit, branches []llvm.Value) error {
	for _, branch := range branches {
		if !hasUnrollHint(branch) {
			branch.SetLoopHints(llvm.LoopHint{Name: "llvm.loop.unroll.full"}, llvm.LoopHint{Name: ownHint})
		}
	}
	err := u.RunPasses("function(loop(indvars,loop-unroll-full))," + tidy)
	for _, block := range u.Entry().Blocks() {
		if slices.Contains(block.Terminator().LoopHints(), ownHint) {
			block.Terminator().SetLoopHints()
		}
	}
	return err
}

func hasUnrollHint(branch llvm.Value) bool {
	return slices.ContainsFunc(branch.LoopHints(), func(hint string) bool { return strings.HasPrefix(hint, "llvm.loop.unroll") })
}

// pragmaLoops returns the branches that close loops for which the source has a pragma.
func pragmaLoops(u *gpu.Unit) (branches []llvm.Value) {
	for _, block := range u.Entry().Blocks() {
		if hasUnrollHint(block.Terminator()) {
			branches = append(branches, block.Terminator())
		}
	}
	return branches
}

// countedLoop is an innermost loop whose trip count is known when it starts.
type countedLoop struct {
	branch llvm.Value
	// trips is 0 unless it is a constant.
	trips, size int64
	// straight says that the body has no branch.
	straight bool
	// waits says that more trips together would overlap their loads, and that those left over would too.
	waits bool
}

// countedLoops leaves out those for which the source has a pragma.
func countedLoops(u *gpu.Unit) (found []countedLoop) {
	for _, l := range analysis.NewCFG(u.Entry()).Loops {
		counter, counted := l.Counter()
		branch := l.Latches[0].Terminator()
		if !l.Innermost || !counted || hasUnrollHint(branch) {
			continue
		}
		var size int64
		for _, block := range l.Blocks {
			size += SizeOf(block)
		}
		counts := countedLoop{branch: branch, trips: counter.Trips(), size: max(size, 1), straight: len(l.Blocks) == 1}
		if counts.straight {
			b := bodyOf(l.Header)
			counts.waits = b.onlyReads(u) || counts.trips != 0 && b.readsFreely(u)
		}
		found = append(found, counts)
	}
	return found
}

// SizeOf estimates a block's size in the GPU's instructions, which work on one element each.
func SizeOf(block llvm.Block) (size int64) {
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

// shortLoops returns the branches that close loops which are small enough to unroll completely.
func shortLoops(u *gpu.Unit) (branches []llvm.Value) {
	costs := &u.Target.SIMTCosts
	room := costs.LargeKernel*int64(u.Code.Coarsening[1]) - int64(analysis.Summarise(u.Entry()).Size)
	for _, l := range countedLoops(u) {
		limit, growth := costs.UnrolledSize, l.trips*l.size
		if l.straight {
			limit = costs.StraightUnrolledSize
		}
		if growth > 0 && growth <= min(limit, room) {
			branches, room = append(branches, l.branch), room-growth
		}
	}
	return branches
}

// hintLongLoops has the optimiser put several trips of each remaining loop in one.
func hintLongLoops(u *gpu.Unit) {
	costs, loops := &u.Target.SIMTCosts, countedLoops(u)
	room := (costs.LargeKernel - int64(analysis.Summarise(u.Entry()).Size)) / int64(max(len(loops), 1))
	for _, l := range loops {
		count := costs.BranchingUnroll
		switch {
		case l.straight && l.trips != 0:
			count = costs.ConstantUnroll
		case l.straight:
			count = costs.StraightUnroll
		}
		limit := costs.UnrolledSize
		if l.waits && u.HasFewThreads() {
			count, limit = count*costs.DeepUnroll, limit*costs.DeepUnroll
		}
		for count > 1 && count*l.size > min(limit, room/2) {
			count /= 2
		}
		if count > 1 {
			l.branch.SetLoopHints(llvm.LoopHint{Name: "llvm.loop.unroll.count", Count: uint32(count)})
		}
	}
}

// arrayLoops returns the branches that feed a counter on which an index into a small private
// array depends. Those that close loops are among them.
func arrayLoops(u *gpu.Unit) (branches []llvm.Value) {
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
			if user.Opcode() == llvm.GEP || user.Opcode() == llvm.AddrSpaceCast {
				trace(user)
				visit(user)
			}
		}
	}
	for _, instruction := range u.Entry().Instructions() {
		if instruction.Opcode() == llvm.Alloca && u.Module.SizeOf(instruction.AllocatedType()) <= u.Target.SIMTCosts.RegisterArrayBytes {
			visit(instruction)
		}
	}
	return branches
}
