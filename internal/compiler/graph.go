package compiler

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/hip"
	"github.com/heddle-cl/heddle/internal/compiler/library"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// graph says which functions and variables each function and variable refers to.
type graph struct {
	module llvm.Module
	// library has the functions that the module only declares.
	library *library.Library
	kernels []llvm.Value
	edges   map[llvm.Value][]edge
	bodies  map[llvm.Value]body // filled on demand
}

type edge struct {
	to llvm.Value
	// at is the instruction or variable that holds the reference.
	at     llvm.Value
	isCall bool
}

// newGraph follows use lists, which are far shorter than the functions' bodies.
func newGraph(m llvm.Module, builtIns *library.Library) *graph {
	g := &graph{module: m, library: builtIns, edges: map[llvm.Value][]edge{}, bodies: map[llvm.Value]body{}}
	for _, symbol := range slices.Concat(m.Functions(), m.Globals()) {
		isFunction := symbol.Kind() == llvm.FunctionValue
		if isFunction && symbol.IntrinsicName() != "" {
			continue
		}
		g.addUsers(symbol, symbol, map[llvm.Value]bool{})
		if isFunction && isEntryPoint(symbol) {
			g.kernels = append(g.kernels, symbol)
		}
	}
	return g
}

// isEntryPoint leaves out the kernels that a front end makes for blocks and constructors.
func isEntryPoint(f llvm.Value) bool {
	if !f.IsKernel() || f.IsDeclaration() {
		return false
	}
	_, described := f.Attachment("kernel_arg_addr_space")
	return described || hip.IsKernel(f)
}

func (g *graph) addUsers(symbol, used llvm.Value, visited map[llvm.Value]bool) {
	for _, user := range slices.Backward(used.Users()) {
		switch user.Kind() {
		case llvm.InstructionValue:
			from := user.Block().Function()
			isCall := user.Opcode() == llvm.Call && user.Callee() == symbol
			g.edges[from] = append(g.edges[from], edge{to: symbol, at: user, isCall: isCall})
		case llvm.GlobalValue, llvm.AliasValue, llvm.FunctionValue:
			g.edges[user] = append(g.edges[user], edge{to: symbol, at: user})
		default:
			if !visited[user] {
				visited[user] = true
				g.addUsers(symbol, user, visited)
			}
		}
	}
}

// roots lists what the runtime launches, but for blocks, which the others refer to.
func (g *graph) roots() []llvm.Value {
	if constructor := g.module.Function(constructorKernel); !constructor.IsNil() {
		return append(slices.Clone(g.kernels), constructor)
	}
	return g.kernels
}

func (g *graph) isBuiltIn(symbol string) bool {
	return g.library.Has(symbol) || symbol == samplerLiteral || strings.HasPrefix(symbol, analysis.PrimitivePrefix)
}

// reach lists the roots and all that they refer to, directly or not.
func (g *graph) reach(roots ...llvm.Value) []llvm.Value {
	reached := slices.Clone(roots)
	seen := map[llvm.Value]bool{}
	for _, root := range roots {
		seen[root] = true
	}
	for i := 0; i < len(reached); i++ {
		for _, e := range g.edges[reached[i]] {
			if !seen[e.to] {
				seen[e.to] = true
				reached = append(reached, e.to)
			}
		}
	}
	return reached
}

// isProgramVariable reports whether a global is state that all kernels of a program share.
func isProgramVariable(global llvm.Value) bool {
	space := global.Type().AddressSpace()
	return (space == llvm.GlobalSpace || space == llvm.ConstantSpace) && !global.IsReadOnly() && !global.IsDeclaration() &&
		global.Name() != constructorList
}
