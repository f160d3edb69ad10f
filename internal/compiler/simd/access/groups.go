package access

import (
	"cmp"
	"maps"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// Groups lists the loads, or stores, of one size at one address and different offsets that are made
// together: loads where the first stands, and stores where the last does. It is keyed by that member.
type Groups map[*ir.Value][]*ir.Value

// maxGroupBytes bounds what one lane moves in a group, since all of it is held in registers at once.
const maxGroupBytes = 256

// FindGroups groups the accesses of a block. No member moves across a write that may alias it, a
// store across such a read, or either across an atomic, a fence or a barrier. Order between
// different work-items does not matter, since without those it would be a data race.
func FindGroups(a *uniformity.Analysis, b *ir.Block) Groups {
	type key struct {
		address *ir.Value
		size    int64
		stores  bool
	}
	// open holds the groups that nothing so far keeps from growing.
	groups, open := Groups{}, map[key]*ir.Value{}
	written := map[key][]*ir.Value{}
	for _, v := range b.Values {
		if v.IsPure() || v.Op == ir.Reload || v.Op == ir.LiveOut || v.Op == ir.LoadPrivate {
			continue
		}
		if !v.IsLoadOrStore() || v.Is(ir.Ordered) {
			clear(open)
		}
		if !v.IsLoadOrStore() {
			continue
		}
		k := key{v.Args[0], a.Func.Size(v.AccessType()), v.Op == llvm.Store}
		opposite := key{k.address, k.size, !k.stores}
		maps.DeleteFunc(open, func(other key, _ *ir.Value) bool {
			return other != k && other != opposite && (k.stores || other.stores) && a.MayAlias(other.address, k.address)
		})
		// A load may pass stores at the same address, and they it, if it reads none of their bytes.
		stored := key{k.address, k.size, true}
		if k.stores {
			written[stored] = append(written[stored], v)
		} else if slices.ContainsFunc(written[stored], func(store *ir.Value) bool { return ir.Abs(store.Aux-v.Aux) < k.size }) {
			delete(open, k)
			delete(open, stored)
			delete(written, stored)
		}
		clashes := func(other *ir.Value) bool { return other.Aux == v.Aux || (other.Aux-v.Aux)%k.size != 0 }
		switch head := open[k]; {
		case MustScalarise(a.Func, v) || a.Class(k.address).IsUniform():
			groups[v] = []*ir.Value{v}
			delete(open, k)
		case head == nil || int64(len(groups[head]))*k.size >= maxGroupBytes || slices.ContainsFunc(groups[head], clashes):
			groups[v], open[k] = []*ir.Value{v}, v
		case k.stores:
			groups[v], groups[head], open[k] = slices.Concat(groups[head], []*ir.Value{v}), nil, v
		default:
			groups[head] = append(groups[head], v)
		}
	}
	for _, members := range groups {
		slices.SortFunc(members, func(x, y *ir.Value) int { return cmp.Compare(x.Aux, y.Aux) })
	}
	return groups
}
