package simd

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/specialise"
	"github.com/heddle-cl/heddle/internal/compiler/unspecified"
)

const (
	promotePasses = "globaldce,function(sroa)"
	inlinePasses  = "always-inline,globaldce,function(sroa)"

	combine = "instcombine<no-verify-fixpoint>"
	unroll  = "loop-unroll<O3;no-partial;no-runtime;no-upperbound;no-peeling>"
)

// scalarPasses is the part of -O2 that helps the vectoriser. Left out are
// passes that copy control flow, and those that widen or vectorise values.
var scalarPasses = []frame.Pass{
	{Name: "sroa"},
	{Name: "early-cse"},
	{Name: "simplifycfg"},
	{Name: combine},
	{Name: "reassociate"},
	{Name: "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>)", MostBlocks: frame.ManyBlocks},
	{Name: "loop(loop-rotate,loop-deletion)", MostBlocks: 2 * frame.ManyBlocks},
	{Name: "loop-mssa(licm,simple-loop-unswitch)", MostBlocks: frame.ManyBlocks},
	{Name: "simplifycfg"},
	{Name: combine},
	{Name: "loop(loop-deletion)"},
	{Name: unroll},
	// An inner loop that starts at the outer one's counter only now has a known length.
	{Name: "simplifycfg", MostBlocks: frame.ManyBlocks},
	{Name: unroll, MostBlocks: frame.ManyBlocks},
	{Name: "sroa"},
	{Name: "gvn<no-pre>"},
	{Name: combine},
	{Name: "sroa"}, // for arrays whose indices came from a table of constants
	{Name: "dse"},
	{Name: "loop-mssa(licm)"},
	{Name: "adce"},
	{Name: "simplifycfg<hoist-common-insts;sink-common-insts;switch-range-to-icmp>"},
	{Name: combine},
	{Name: "infer-alignment"},
}

// preparation is what the steps before the lowering work on.
type preparation struct {
	*frame.Job
	builder llvm.Builder
	// locals names the kernel's variables in local memory.
	locals []string
}

func withJob(step func(*frame.Job)) func(*preparation) error {
	return pass.Infallible(func(p *preparation) { step(p.Job) })
}

func withBuilder(step func(*frame.Job, llvm.Builder)) func(*preparation) error {
	return pass.Infallible(func(p *preparation) { step(p.Job, p.builder) })
}

// preparePasses reduce a module to one optimised function that runs one work-item.
var preparePasses = pass.Register(pass.Pipeline[*preparation]{
	Name: "prepare",
	Passes: []pass.Pass[*preparation]{
		{Name: "contraction", Run: withBuilder(fixContraction)},
		{Name: "promote", Run: promote, After: []string{"contraction"}},
		{Name: "helpers", Run: makeHelpers, After: []string{"promote"}, Optional: true},
		{Name: "inline", Run: inline, After: []string{"helpers"}},
		{Name: "structs", Run: withBuilder(copyStructArgs), After: []string{"inline"}},
		{Name: "arguments", Run: pass.Infallible(specialiseArguments), Optional: true},
		{Name: "queries", Run: withBuilder(specialiseQueries), After: []string{"inline"}},
		{Name: "volatile", Run: withJob(dropPrivateVolatile), After: []string{"inline"}, Optional: true, Quick: true},
		{Name: "lock-step", Run: keepLockStep, After: []string{"structs"}},
		{Name: "scopes", Run: withJob(widenScopes), After: []string{"inline"}},
		{Name: "aliasing", Run: pass.Infallible(func(p *preparation) { specialise.Aliasing(&p.Generate, p.Item) }), After: []string{"structs", "volatile", "lock-step"}},
		{Name: "alignment", Run: withJob(relaxAlignment), After: []string{"inline"}},
		{Name: "optimise", Run: optimise, After: []string{"contraction", "aliasing", "alignment"}, Optional: true, Quick: true},
		{Name: "swaps", Run: replaceSwaps, After: []string{"optimise"}, Optional: true},
		{Name: "halves", Run: withBuilder(narrowThroughFloat), After: []string{"optimise"}, Optional: true},
		{Name: "privatise", Run: privatiseAtomics, After: []string{"optimise"}, Optional: true},
		{Name: "fills", Run: pass.Infallible(func(p *preparation) { unspecified.DropFills(p.Module) }), After: []string{"swaps", "privatise"}},
		{Name: "locals", Run: pass.Infallible(func(p *preparation) { placeLocals(p.Job, p.builder, p.locals) }), After: []string{"privatise"}},
	},
	Verify: func(p *preparation) error { return p.Module.Verify() },
	Text:   func(p *preparation) string { return p.Module.String() },
})

func prepare(m llvm.Module, request *abi.Generate, driver pass.Driver) (*frame.Job, error) {
	item := m.Function(request.Kernel.Name)
	if item.IsNil() || item.IsDeclaration() {
		return nil, fmt.Errorf("kernel %s: the program does not define it", request.Kernel.Name)
	}
	job, err := newJob(m, item, request)
	if err != nil {
		return nil, err
	}
	p := &preparation{Job: job, builder: m.Context().NewBuilder()}
	defer p.builder.Dispose()
	return job, preparePasses.Run(driver, p)
}

// promote leaves only the kernel's callees, with their variables in registers.
func promote(p *preparation) error {
	if p.Kernel.Debug {
		exposeVariables(p.Job)
	}
	defineSpaceTests(p.Module)
	p.locals = isolate(p.Job)
	if p.Kernel.Debug {
		return nil
	}
	return p.Machine.RunPasses(p.Module, promotePasses)
}

func makeHelpers(p *preparation) error {
	if p.Kernel.Debug {
		return nil
	}
	return shareArithmetic(p.Job)
}

func inline(p *preparation) error {
	switch {
	case p.Kernel.Debug:
		return p.Machine.RunPasses(p.Module, debugInlinePasses)
	case p.Schedule.Quick:
		return inlineQuickly(p.Job)
	}
	return p.Machine.RunPasses(p.Module, inlinePasses)
}

func specialiseArguments(p *preparation) {
	specialise.Arguments(&p.Generate, p.Item.Params())
}

func optimise(p *preparation) error {
	if p.Kernel.Debug {
		return nil
	}
	if p.Schedule.Quick {
		return p.Optimise(quickPasses)
	}
	return p.Optimise(scalarPasses)
}
