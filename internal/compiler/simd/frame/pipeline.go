package frame

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// ManyBlocks is more than all but generated kernels have.
const ManyBlocks = 400

// Pass is one of LLVM's function passes.
type Pass struct {
	Name string
	// MostBlocks, if not 0, leaves the pass out for a larger function.
	// It is for passes whose time grows faster than the function.
	MostBlocks int
}

// MostBlocks returns the size of a module's largest function.
func MostBlocks(m llvm.Module) (blocks int) {
	for _, function := range m.Functions() {
		blocks = max(blocks, len(function.Blocks()))
	}
	return blocks
}

// Pipeline lists the passes that suit a function of so many blocks.
func Pipeline(passes []Pass, blocks int) string {
	var names []string
	for _, p := range passes {
		if p.MostBlocks == 0 || blocks <= p.MostBlocks {
			names = append(names, p.Name)
		}
	}
	return strings.Join(names, ",")
}

// Optimise runs the passes that suit the size of the module's functions.
func (j *Job) Optimise(passes []Pass) error {
	return j.Machine.RunPasses(j.Module, "globaldce,function("+Pipeline(passes, MostBlocks(j.Module))+")")
}
