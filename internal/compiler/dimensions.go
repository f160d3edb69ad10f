package compiler

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

var (
	idQueries       = []string{"_Z13get_global_idj", "_Z12get_local_idj", "_Z12get_group_idj"}
	linearIDQueries = []string{"_Z20get_global_linear_idv", "_Z19get_local_linear_idv"}
)

// dimensionsUsed counts the dimensions up to the last in which a kernel may ask for an id.
// The tool chooses a range by it; no code depends on it.
func dimensionsUsed(g *graph, kernel llvm.Value) (count uint8) {
	const all = 3
	for _, f := range g.reach(kernel) {
		for _, e := range g.edges[f] {
			switch {
			case !e.isCall || !e.to.IsDeclaration():
			case slices.Contains(linearIDQueries, e.to.Name()):
				return all
			case !slices.Contains(idQueries, e.to.Name()) || isDead(e.at):
			case e.at.Operand(0).Kind() != llvm.IntValue:
				return all
			case e.at.Operand(0).Uint() < all:
				count = max(count, uint8(e.at.Operand(0).Uint())+1)
			}
		}
	}
	return count
}

// isDead reports whether a value goes only into vectors that nothing reads. SPIR-V loads ids three at a time.
func isDead(v llvm.Value) bool {
	return !slices.ContainsFunc(v.Users(), func(user llvm.Value) bool { return user.Opcode() != llvm.InsertElement || !isDead(user) })
}
