package vector

import (
	"cmp"
	"maps"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// goesAlone reports whether an access must be made for one lane at a time.
func (a *analysis) goesAlone(v *ir.Value) bool {
	width := a.f.Width(accessType(v))
	return isOrdered(v) || width < 8 || width > 64 || !ir.IsPowerOfTwo(int64(width))
}

// isOrdered reports whether another thread may watch an access.
func isOrdered(v *ir.Value) bool { return v.Is(ir.Ordered) && !v.Is(ir.InLocal) }

// groupAccesses finds the accesses of a block that can be made together. A group
// of loads is listed under its first, and one of stores under its last.
func (a *analysis) groupAccesses(b *ir.Block) map[*ir.Value][]*ir.Value {
	type key struct {
		address *ir.Value
		size    int64
		stores  bool
	}
	// open holds the groups that nothing so far keeps from growing.
	groups, open := map[*ir.Value][]*ir.Value{}, map[key]*ir.Value{}
	written := map[key][]*ir.Value{}
	for _, v := range b.Values {
		if v.IsPure() || v.Op == ir.Reload || v.Op == ir.Carry || v.Op == ir.LoadPrivate {
			continue
		}
		moves := v.Op == llvm.Load || v.Op == llvm.Store
		if !moves || v.Is(ir.Ordered) {
			clear(open)
		}
		if !moves {
			continue
		}
		k := key{v.Args[0], a.f.Size(accessType(v)), v.Op == llvm.Store}
		twin := key{k.address, k.size, !k.stores}
		maps.DeleteFunc(open, func(other key, _ *ir.Value) bool {
			return other != k && other != twin && (k.stores || other.stores) && a.mayOverlap(other.address, k.address)
		})
		// A load may pass stores at the same address, and they it, if it reads none of their bytes.
		stored := key{k.address, k.size, true}
		if k.stores {
			written[stored] = append(written[stored], v)
		} else if slices.ContainsFunc(written[stored], func(store *ir.Value) bool { return magnitude(store.Aux-v.Aux) < k.size }) {
			delete(open, k)
			delete(open, stored)
			delete(written, stored)
		}
		clashes := func(other *ir.Value) bool { return other.Aux == v.Aux || (other.Aux-v.Aux)%k.size != 0 }
		switch head := open[k]; {
		case a.goesAlone(v) || a.shape(k.address).uniform():
			groups[v] = []*ir.Value{v}
			delete(open, k)
		case head == nil || slices.ContainsFunc(groups[head], clashes):
			groups[v], open[k] = []*ir.Value{v}, v
		case k.stores:
			groups[v], groups[head], open[k] = slices.Concat(groups[head], []*ir.Value{v}), nil, v
		default:
			groups[head] = append(groups[head], v)
		}
	}
	return groups
}

// mayOverlap is false of addresses that lie in different arguments, if those are known to be apart.
func (a *analysis) mayOverlap(x, y *ir.Value) bool {
	x, y = objectOf(x), objectOf(y)
	return x == y || x.Op != ir.Param || y.Op != ir.Param || !a.kernel.job.Assumptions.Disjoint
}

// objectOf returns the pointer that an address is an offset from.
func objectOf(address *ir.Value) *ir.Value {
	for address.Op == ir.PtrAdd {
		address = address.Args[0]
	}
	return address
}

func (k *kernel) isLocalArg(param *ir.Value) bool {
	return k.job.Kernel.Args[param.Aux].Kind == abi.ArgLocal
}

// sortedByOffset sorts the members of a group in place.
func sortedByOffset(members []*ir.Value) []*ir.Value {
	slices.SortFunc(members, func(x, y *ir.Value) int { return cmp.Compare(x.Aux, y.Aux) })
	return members
}
