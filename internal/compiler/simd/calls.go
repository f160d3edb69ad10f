package simd

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

const (
	// mostCounted bounds sizes and counts, which can grow exponentially with the depth of calls.
	mostCounted = 1 << 24
	// mostHelperStackBytes bounds a helper's variables, since only the kernel's own can move to the scratch.
	mostHelperStackBytes = 16 << 10
)

// callGraph describes the functions that a kernel reaches, as if their callees were inlined.
type callGraph struct {
	job          *frame.Job
	calleesFirst []llvm.Value
	size, copies map[llvm.Value]int
	// tied holds the functions that need the kernel's frame, or that its passes must see.
	tied map[llvm.Value]bool
	// volatile says that some function has a volatile access that another work-item may see.
	volatile bool
}

func newCallGraph(job *frame.Job) *callGraph {
	g := &callGraph{job: job, size: map[llvm.Value]int{}, copies: map[llvm.Value]int{job.Item: 1}, tied: usersOfLocals(job.Module)}
	g.visit(job.Item)
	return g
}

// visit returns a function's size.
func (g *callGraph) visit(f llvm.Value) int {
	size, known := g.size[f]
	if known {
		return size
	}
	if f.IsDeclaration() {
		name, isPrimitive := strings.CutPrefix(f.Name(), frame.Prefix)
		g.size[f], g.tied[f] = 0, isPrimitive && !strings.HasPrefix(name, "sleef_") && !strings.HasPrefix(name, frame.MathPrefix)
		return 0
	}
	ordered, stackBytes := f.HasOrderedAccess(), uint64(0)
	for _, v := range f.Instructions() {
		size++
		switch op := v.Opcode(); {
		case op == llvm.Call && v.Callee().Kind() == llvm.FunctionValue:
			size = min(size+g.visit(v.Callee()), mostCounted)
			g.tied[f] = g.tied[f] || g.tied[v.Callee()]
		case op == llvm.Alloca:
			stackBytes += g.job.Module.SizeOf(v.AllocatedType())
		case op == llvm.Fence:
			g.tied[f] = true
		case ordered:
			g.volatile = g.volatile || analysis.IsSharedVolatile(v)
		}
	}
	g.size[f], g.tied[f] = size, g.tied[f] || ordered || stackBytes > mostHelperStackBytes
	g.calleesFirst = append(g.calleesFirst, f)
	return size
}

// copiesOf counts the copies of a function that inlining makes.
func (g *callGraph) copiesOf(f llvm.Value) int {
	copies, known := g.copies[f]
	if !known {
		for _, caller := range callersOf(f) {
			copies = min(copies+g.copiesOf(caller), mostCounted)
		}
		g.copies[f] = copies
	}
	return copies
}

// callersOf has an entry for each call.
func callersOf(f llvm.Value) (callers []llvm.Value) {
	for _, user := range f.Users() {
		if user.Kind() == llvm.InstructionValue {
			callers = append(callers, user.Block().Function())
		}
	}
	return callers
}

// usersOfLocals returns the functions that name a variable in local memory.
func usersOfLocals(m llvm.Module) map[llvm.Value]bool {
	functions := map[llvm.Value]bool{}
	var visit func(llvm.Value)
	visit = func(constant llvm.Value) {
		for _, user := range constant.Users() {
			if user.Kind() == llvm.InstructionValue {
				functions[user.Block().Function()] = true
			} else if user.Kind() != llvm.GlobalValue {
				visit(user)
			}
		}
	}
	for _, variable := range m.Globals() {
		if variable.Type().AddressSpace() == llvm.LocalSpace {
			visit(variable)
		}
	}
	return functions
}
