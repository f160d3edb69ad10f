package simd

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/simd/emit"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/transform"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// reduciblePasses give every cycle one entry block. LLVM 22's fix-irreducible writes wrong phis for
// a branch whose two successors are both entries of a cycle; with critical edges split there is none.
const reduciblePasses = "function(break-crit-edges,fix-irreducible)"

// cleanupPasses leaves out instcombine, which is slow and undoes chosen shuffles.
var cleanupPasses = []frame.Pass{
	{Name: "lower-expect"},
	{Name: "sroa"},
	{Name: "instsimplify"},
	{Name: "early-cse<memssa>"},
	{Name: "simplifycfg"},
	{Name: "adce"},
	{Name: "loop-mssa(licm,indvars,loop-deletion)", MostBlocks: 4 * frame.ManyBlocks},
	{Name: "early-cse", MostBlocks: 4 * frame.ManyBlocks},
	{Name: "jump-threading"},
	{Name: "simplifycfg"},
	{Name: "adce"},
}

// importPasses lead from LLVM's form to the vectoriser's.
var importPasses = pass.Register(pass.Pipeline[*lowering]{
	Name: "import",
	Passes: []pass.Pass[*lowering]{
		{Name: "reducible", Run: makeReducible},
		{Name: "translate", Run: translate, After: []string{"reducible"}},
	},
	Verify: (*lowering).verify,
	Text:   (*lowering).text,
})

// emitPasses lead back.
var emitPasses = pass.Register(pass.Pipeline[*lowering]{
	Name: "emit",
	Passes: []pass.Pass[*lowering]{
		{Name: "vectors", Run: emitVectors},
		{Name: "cleanup", Run: cleanUp, After: []string{"vectors"}, Optional: true, Quick: true},
		{Name: "fills", Run: pass.Infallible(dropFills), After: []string{"cleanup"}},
		{Name: "masks", Run: pass.Infallible(func(l *lowering) { vector.WidenMasks(l.Module, &l.Target) }), After: []string{"cleanup"}, Optional: true},
		{Name: "constants", Run: pass.Infallible(func(l *lowering) { vector.PoolConstants(l.Module, &l.Target) }), After: []string{"cleanup"}, Optional: true},
	},
	Verify: (*lowering).verify,
	Text:   (*lowering).text,
})

// vectorise is the vector lowering. After a transform.RefusalError the job is still fit for the scalar one.
func (l *lowering) vectorise(driver pass.Driver, explanation *abi.Explanation) error {
	if err := importPasses.Run(driver, l); err != nil {
		return err
	}
	if err := transform.Passes.Run(driver, l.kernel); err != nil {
		return err
	}
	if explanation != nil {
		explain(l.kernel, explanation)
	}
	return emitPasses.Run(driver, l)
}

// makeReducible leaves only two-way branches and natural loops.
func makeReducible(l *lowering) error {
	if err := l.Machine.RunPasses(l.Module, "function(lower-switch)"); err != nil || !analysis.NewCFG(l.Item).Irreducible {
		return err
	}
	if err := l.Machine.RunPasses(l.Module, reduciblePasses); err != nil || !analysis.NewCFG(l.Item).Irreducible {
		return err
	}
	return transform.RefusalError("its control flow is irreducible")
}

func translate(l *lowering) error {
	f, err := ir.Import(l.Module, l.Item)
	if err != nil {
		return transform.RefusalError(err.Error())
	}
	l.kernel = transform.NewKernel(l.Job, f)
	l.kernel.Helpers = map[string]*ir.HelperBody{}
	for _, helper := range l.Helpers() {
		if l.kernel.Helpers[helper.Name()], err = ir.ImportHelper(l.Module, helper); err != nil {
			return transform.RefusalError(err.Error())
		}
	}
	return nil
}

func cleanUp(l *lowering) error {
	if l.Schedule.Quick {
		return l.Optimise(quickCleanupPasses)
	}
	return l.Optimise(cleanupPasses)
}

func emitVectors(l *lowering) (err error) {
	l.code, err = emit.Kernel(l.kernel)
	return err
}
