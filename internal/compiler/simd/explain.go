package simd

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/cost"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/transform"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// explain lists what costs time in the code that usually runs.
func explain(k *transform.Kernel, out *abi.Explanation) {
	out.Dimension = k.Order[0]
	note := func(at ir.Position, text string) {
		if text != "" {
			out.Notes = append(out.Notes, abi.Note{File: at.File, Line: at.Line, Text: text})
		}
	}
	for _, r := range k.Regions {
		m := r.Versions()[0]
		users := m.Func.Users()
		for _, b := range m.Func.Blocks {
			var packed access.Packed
			if m.Interleaving.Full && !m.Partial[b.ID] {
				packed = access.FindPacked(m.Analysis, b, access.FindGroups(m.Analysis, b), users)
			}
			for _, v := range b.Values {
				if v.Op == ir.Assume {
					note(v.Args[0].At, "bounds test: made once for all the interleaved vectors")
				} else if !isScalarised(m, b) && packed[v] == nil {
					note(v.At, describe(m.Analysis, v))
				}
			}
			if b.Cond != nil {
				note(b.Cond.At, describeBranch(m, b))
			}
		}
		if r.Barrier != nil {
			note(r.Barrier.At, describeBarrier(k, r))
		}
	}
	slices.SortFunc(out.Notes, func(x, y abi.Note) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Text, y.Text))
	})
	out.Notes = slices.Compact(out.Notes)
}

func explainTrips(k *transform.Kernel, out *abi.Explanation) {
	for _, t := range k.TripLoops {
		out.Notes = append(out.Notes, abi.Note{File: t.Test.At.File, Line: t.Test.At.Line, Text: "vector loop: the lanes hold its trips"})
	}
	slices.SortFunc(out.Notes, func(x, y abi.Note) int { return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line)) })
	out.Notes = slices.Compact(out.Notes)
}

func isScalarised(m *cost.Model, b *ir.Block) bool {
	for l := b.Loop; l != nil; l = l.Parent {
		if m.IsScalarised(m.Scopes[l]) {
			return true
		}
	}
	return false
}

func describeBranch(m *cost.Model, b *ir.Block) string {
	switch leaves := b.Loop.IsExiting(b); {
	case leaves && isScalarised(m, b):
		return "serial loop: its length varies and it mostly gathers or retries, so it runs for one work-item at a time"
	case !m.Own[b.ID].Divergent || isScalarised(m, b) || slices.ContainsFunc(b.Succs, (*ir.Block).IsRare):
		return ""
	case leaves:
		return "divergent loop: a vector runs until its last work-item leaves"
	}
	return "divergent branch: a vector runs each side that any of its work-items takes"
}

func describe(a *uniformity.Analysis, v *ir.Value) string {
	switch {
	case v.Op == ir.Barrier:
		return "barrier: work-items may not all reach it together, so each vector is suspended with all its values"
	case !v.IsAccess() || a.Class(v.Args[0]).IsUniform():
		return ""
	case v.Op == llvm.AtomicRMW || v.Op == llvm.CmpXchg || v.IsObservable() && !access.IsRelaxedRow(a, v):
		return "atomic or volatile access: made for one work-item at a time"
	}
	c, size := a.Class(v.Args[0]), a.Func.Size(v.AccessType())
	dense, sparse := "load", "gather"
	if v.Type.IsNil() {
		dense, sparse = "store", "scatter"
	}
	_, isLookup := access.LookupSpan(a, v, access.MaxCompactLookupBytes)
	switch {
	case access.Pattern(a, v) != nil:
		return "permuted " + dense + ": neighbouring work-items share a few vectors of memory, which takes shuffles"
	case isLookup:
		return ""
	case access.IsTransposed(a, v):
		return "transposed " + dense + ": the interleaved rows of work-items are side by side in memory, which takes shuffles"
	case v.Op == ir.LoadPrivate || v.Op == ir.StorePrivate:
		return sparse + ": work-items use different elements of a private array"
	case c.Kind == uniformity.Varying:
		return sparse + ": the addresses of neighbouring work-items have no known pattern"
	case access.IsScattered(a, v):
		return sparse + ": neighbouring work-items are far apart in memory"
	case c.Kind == uniformity.LikelyStrided:
		return fmt.Sprintf("checked %s: a %s only where the addresses break their pattern", dense, sparse)
	case ir.Abs(c.Stride) != size:
		return "interleaved " + dense + ": neighbouring work-items are a few elements apart, which takes shuffles"
	}
	return ""
}

func describeBarrier(k *transform.Kernel, after *transform.Region) string {
	var own, shared, bytes int64
	for _, slot := range after.Live {
		if c := k.SlotClasses[slot]; c.ByItem && !c.IsScalar() {
			own, bytes = own+1, bytes+k.Slots[slot].Bytes
		} else {
			shared++
		}
	}
	return fmt.Sprintf("barrier: values kept for each work-item: %d (%d bytes); shared by many: %d", own, bytes, shared)
}
