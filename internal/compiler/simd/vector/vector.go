// Package vector lowers a kernel so that work-items run in SIMD lanes.
// docs/vectoriser.md describes the method.
package vector

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/round"
)

// RefusalError says why a kernel has no vector form. The job is then still fit for the scalar lowering.
type RefusalError string

func (e RefusalError) Error() string { return string(e) }

// Options serve tests and tools.
type Options struct {
	// Verify checks the IR after every pass.
	Verify bool
	// Dump, if not nil, gets the IR after every pass.
	Dump io.Writer
	// Explanation, if not nil, is filled in.
	Explanation *abi.Explanation
}

// maxPrivateBytes is the private memory above which a vector's would outgrow the caches.
const maxPrivateBytes = 128 << 10

// kernel is what the passes share.
type kernel struct {
	job *frame.Job
	f   *ir.Func

	// subGroups says that the kernel asks about its sub-groups, and yields that it has a Yield.
	// Either makes each vector one sub-group.
	subGroups, yields bool
	// flat says that the dimensions are replaced by the linear local id.
	flat bool
	// order lists the dimensions: that of the lanes, that of the rows, and the other.
	order [3]int
	// extent is the size of a group if it is fixed, or else a guess.
	extent [3]int
	lanes  int

	regions []*region
	// suspends says that the one region runs as coroutines.
	suspends bool
	slots    []slot
	// itemBytes is a work-item's share of its vector's record.
	itemBytes, itemAlign int64

	refusal string
}

type pass struct {
	name string
	run  func(*kernel)
}

var passes = []pass{
	{name: "waits", run: yieldInWaits},
	{name: "ids", run: placeIDs},
	{name: "extensions", run: restoreExtensions},
	{name: "counters", run: narrowCounters},
	{name: "addresses", run: splitAddresses},
	{name: "private", run: placePrivateArrays},
	{name: "elements", run: separateElements},
	{name: "lanes", run: chooseLanes},
	{name: "shorts", run: packShortIntegers},
	{name: "unroll", run: unrollRowWalks},
	{name: "regions", run: cutAtBarriers},
	{name: "general", run: planGeneralCode},
	{name: "bundles", run: planFastCode},
}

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

// Lower replaces a job's work-item function by abi.CPUEntry.
func Lower(machine llvm.Machine, job *frame.Job, options Options) (abi.CPUCode, error) {
	if err := machine.RunPasses(job.Module, "function(lower-switch)"); err != nil {
		return abi.CPUCode{}, err
	}
	f, err := ir.Import(job.Module, job.Item)
	if errors.Is(err, ir.ErrIrreducible) {
		if err := machine.RunPasses(job.Module, reduciblePasses); err != nil {
			return abi.CPUCode{}, err
		}
		f, err = ir.Import(job.Module, job.Item)
	}
	if err != nil {
		return abi.CPUCode{}, RefusalError(err.Error())
	}
	k := &kernel{job: job, f: f, subGroups: job.Kernel.Uses.Has(abi.UsesSubGroups) || f.Has(ir.Collective), order: [3]int{0, 1, 2}}
	for _, p := range passes {
		if err := k.run(p, options); err != nil {
			return abi.CPUCode{}, fmt.Errorf("pass %s: %w", p.name, err)
		}
		if k.refusal != "" {
			return abi.CPUCode{}, RefusalError(k.refusal)
		}
	}
	if options.Explanation != nil {
		k.explain(options.Explanation)
	}
	code, err := k.generate(machine)
	if err != nil {
		return abi.CPUCode{}, err
	}
	if options.Verify {
		if err := job.Module.Verify(); err != nil {
			return abi.CPUCode{}, fmt.Errorf("generated code: %w", err)
		}
	}
	if err := frame.Optimise(machine, job.Module, cleanupPasses); err != nil {
		return abi.CPUCode{}, err
	}
	widenCrossingMasks(job.Module, &job.Target)
	return code, nil
}

func (k *kernel) run(p pass, options Options) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	p.run(k)
	if k.regions == nil {
		k.f.Simplify()
	}
	if options.Dump != nil {
		_, err = fmt.Fprintf(options.Dump, "== %s after %s\n%s", k.job.Kernel.Name, p.name, k.text())
	}
	if options.Verify {
		err = errors.Join(err, k.verify())
	}
	return err
}

func (k *kernel) verify() error {
	faults := []error{k.f.Verify()}
	for _, r := range k.regions {
		faults = append(faults, r.f.Verify())
		for _, a := range r.versions() {
			faults = append(faults, a.f.Verify())
		}
	}
	return errors.Join(faults...)
}

func (k *kernel) text() (text string) {
	if k.regions == nil {
		return k.f.Text(nil)
	}
	for i, r := range k.regions {
		if len(r.versions()) == 0 {
			text += fmt.Sprintf("-- region %d\n%s", i, r.f.Text(nil))
		}
		for _, a := range r.versions() {
			text += fmt.Sprintf("-- region %d, %+v\n%s", i, a.bundle, a.f.Text(func(v *ir.Value) string { return a.shape(v).String() }))
		}
	}
	return text
}

func (r *region) versions() []*analysis {
	return slices.DeleteFunc([]*analysis{r.fast, r.general}, func(a *analysis) bool { return a == nil })
}

// refuse leaves the kernel to the scalar lowering.
func (k *kernel) refuse(reason string) { k.refusal = reason }

// reserve adds to each work-item's memory, and returns the offset.
func (k *kernel) reserve(size, align int64) int64 {
	offset := round.Up(k.itemBytes, align)
	k.itemBytes, k.itemAlign = offset+size, max(k.itemAlign, align)
	return offset
}
