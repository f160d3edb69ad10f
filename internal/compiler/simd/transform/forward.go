package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// maxRemembered bounds the accesses that a load is compared with.
const maxRemembered = 64

// forwardStores gives a load the value that its block has just stored or loaded there, as in the
// unrolled form of "x[i] += x[i - 1]". That is sound if nothing between them may write those bytes: no store of
// the work-item's own, and no barrier, fence or atomic operation, after which another's could show.
func forwardStores(k *Kernel) {
	f := k.Func
	var known []*ir.Value
	var block *ir.Block
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if b.Block != block || !v.IsPure() && (!v.IsLoadOrStore() || v.Is(ir.Ordered)) {
			block, known = b.Block, nil
		}
		if !v.IsLoadOrStore() || v.Is(ir.Ordered) {
			return v
		}
		at := slices.IndexFunc(known, func(other *ir.Value) bool {
			return other.Args[0] == v.Args[0] && other.Aux == v.Aux && other.AccessType() == v.AccessType()
		})
		switch {
		case v.Op == llvm.Store:
			known = slices.DeleteFunc(known, func(other *ir.Value) bool {
				if other.Args[0] != v.Args[0] {
					return k.MayAlias(other.Args[0], v.Args[0])
				}
				return other.Aux < v.Aux+f.Size(v.AccessType()) && v.Aux < other.Aux+f.Size(other.AccessType())
			})
		case at >= 0 && known[at].Op == llvm.Store:
			return known[at].Args[1]
		case at >= 0:
			return known[at]
		}
		known = append(known[max(len(known)-maxRemembered, 0):], v)
		return v
	})
}
