package vector

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// explain lists what costs time in the code that usually runs.
func (k *kernel) explain(out *abi.Explanation) {
	out.Dimension = k.order[0]
	note := func(at ir.Position, text string) {
		if text != "" {
			out.Notes = append(out.Notes, abi.Note{File: at.File, Line: at.Line, Text: text})
		}
	}
	for _, r := range k.regions {
		a := r.versions()[0]
		users := a.f.Users()
		for _, b := range a.f.Blocks {
			var alike map[*ir.Value]siblings
			if a.bundle.full && !a.partial[b.ID] {
				alike = a.findAlike(b, a.groupAccesses(b), users)
			}
			for _, v := range b.Values {
				if v.Op == ir.Assume {
					note(v.Args[0].At, "bounds test: made once for a whole bundle")
				} else if !a.isSerial(b) && alike[v] == nil {
					note(v.At, a.describe(v))
				}
			}
			if b.Cond != nil {
				note(b.Cond.At, a.describeBranch(b))
			}
		}
		if r.barrier != nil {
			note(r.barrier.At, k.describeBarrier(r))
		}
	}
	slices.SortFunc(out.Notes, func(x, y abi.Note) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Text, y.Text))
	})
	out.Notes = slices.Compact(out.Notes)
}

func (a *analysis) isSerial(b *ir.Block) bool {
	for l := b.Loop; l != nil; l = l.Parent {
		if a.scopes[l].serialCost > 0 {
			return true
		}
	}
	return false
}

func (a *analysis) describeBranch(b *ir.Block) string {
	switch leaves := slices.ContainsFunc(b.Succs, func(to *ir.Block) bool { return !b.Loop.Contains(to) }); {
	case leaves && a.isSerial(b):
		return "serial loop: its length varies and it mostly gathers or retries, so it runs for one work-item at a time"
	case !a.own[b.ID].splits || a.isSerial(b) || slices.ContainsFunc(b.Succs, (*ir.Block).IsRare):
		return ""
	case leaves:
		return "divergent loop: a vector runs until its last work-item leaves"
	}
	return "divergent branch: a vector runs each side that any of its work-items takes"
}

func (a *analysis) describe(v *ir.Value) string {
	switch {
	case v.Op == ir.Barrier:
		return "barrier: work-items may not all reach it together, so each vector is suspended with all its values"
	case !isAccess(v) || a.shape(v.Args[0]).uniform():
		return ""
	case v.Op == llvm.AtomicRMW || v.Op == llvm.CmpXchg || isOrdered(v) && !a.isWatchedRow(v):
		return "atomic or volatile access: made for one work-item at a time"
	}
	s, size := a.shape(v.Args[0]), a.f.Size(accessType(v))
	dense, sparse := "load", "gather"
	if v.Type.IsNil() {
		dense, sparse = "store", "scatter"
	}
	switch _, isLookup := a.lookupSpan(v, mostCompactBytes); {
	case a.accessPattern(v) != nil:
		return "permuted " + dense + ": neighbouring work-items share a few vectors of memory, which takes shuffles"
	case isLookup:
		return ""
	case v.Op == ir.LoadPrivate || v.Op == ir.StorePrivate:
		return sparse + ": work-items use different elements of a private array"
	case s.kind == varying:
		return sparse + ": the addresses of neighbouring work-items have no known pattern"
	case a.isScattered(v):
		return sparse + ": neighbouring work-items are far apart in memory"
	case s.kind == likely:
		return fmt.Sprintf("checked %s: a %s only where the addresses break their pattern", dense, sparse)
	case magnitude(s.stride) != size:
		return "interleaved " + dense + ": neighbouring work-items are a few elements apart, which takes shuffles"
	}
	return ""
}

func (k *kernel) describeBarrier(after *region) string {
	var own, shared, bytes int64
	for _, slot := range after.kept {
		if s := k.slots[slot]; s.shape.byItem && !s.shape.scalar() {
			own, bytes = own+1, bytes+s.bytes
		} else {
			shared++
		}
	}
	return fmt.Sprintf("barrier: values kept for each work-item: %d (%d bytes); shared by many: %d", own, bytes, shared)
}
