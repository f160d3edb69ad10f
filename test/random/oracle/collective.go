package oracle

import (
	"slices"
	"strings"
)

func (it *item) lane() int { return it.index % it.SubGroupSize }

// collective compiles a barrier, a sub-group function or a work-group function, on scalars.
func (c *compiler) collective(f call) expr {
	name, subGroup := strings.CutPrefix(strings.TrimPrefix(f.name, "work_group_"), "sub_group_")
	name, partial := strings.CutPrefix(name, "non_uniform_")
	c.cooperates = true
	c.meetings++
	m := &meeting{name: f.name, order: c.meetings, loops: slices.Clone(c.loops), wholeGroup: !subGroup}
	m.uniform = !partial && !slices.ContainsFunc([]string{"ballot", "elect", "broadcast_first", "shuffle", "clustered"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
	t := intType
	if len(f.args) > 0 {
		t = f.args[0].ctype
	}
	if slices.ContainsFunc(f.args, func(arg expr) bool { return !arg.isNumber() }) {
		return f.unknown()
	}
	switch source := laneSources[name]; {
	case name == "barrier":
		m.combine = m.passBarrier
	case name == "ballot":
		t, m.combine = builtinTypes["uint4"], ballot
	case source != nil:
		m.combine = func(members []*item) { shuffle(members, t, source, !subGroup) }
	case name == "elect":
		m.combine = func(members []*item) {
			for i, it := range members {
				it.result = []word{truth(i == 0)}
			}
		}
	case name == "any" || name == "all":
		// The result is only known to be zero or not, so a kernel must test it.
		f.args = []expr{{ctype: intType, scalar: nonZero(f.arg(0))}}
		t, m.combine = intType, reduction(map[string]string{"any": "reduce_or", "all": "reduce_and"}[name], intType)
	default:
		m.combine = reduction(name, t)
	}
	if m.combine == nil {
		return f.unknown()
	}
	return computed(t, func(it *item) []word {
		var operands [2]word
		for i, arg := range f.args[:min(len(f.args), 2)] {
			operands[i] = arg.scalar(it)
		}
		if it.perhaps > 0 {
			refuse("whether %s is reached is unspecified", f.name)
		}
		it.waiting, it.operands = m, operands
		it.pause()
		return it.result
	})
}

func (m *meeting) passBarrier(members []*item) {
	first, nothing := members[0], []word{{}}
	first.subGroup.lastBarrier = first.tick()
	if m.wholeGroup {
		first.group.lastBarrier = first.tick()
	}
	for _, it := range members {
		it.result = nothing
	}
}

func ballot(members []*item) {
	words := make([]word, 4)
	for _, it := range members {
		vote, w := it.operands[0], &words[it.lane()/32]
		w.bits |= truth(vote.bits != 0).bits << (it.lane() % 32)
		w.unknown |= truth(vote.unknown != 0).bits << (it.lane() % 32)
	}
	for _, it := range members {
		it.result = words
	}
}

// laneSources say whose value a work-item gets, from its lane, its second argument, the first lane that came
// and the sub-group size.
var laneSources = map[string]func(lane, by, first, size int) int{
	"broadcast":       func(_, by, _, _ int) int { return by },
	"broadcast_first": func(_, _, first, _ int) int { return first },
	"shuffle":         func(_, by, _, _ int) int { return by },
	"shuffle_xor":     func(lane, by, _, _ int) int { return lane ^ by },
	"shuffle_up":      func(lane, by, _, _ int) int { return lane - by },
	"shuffle_down":    func(lane, by, _, _ int) int { return lane + by },
	"rotate":          func(lane, by, _, size int) int { return (lane + by) & (size - 1) },
}

// shuffle gives an unspecified value to a work-item that names one that did not come.
func shuffle(members []*item, t *ctype, source func(lane, by, first, size int) int, wholeGroup bool) {
	first := members[0]
	name, all := first.waiting.name, first.subGroup.items
	if wholeGroup {
		all = first.group.items
	}
	for _, it := range members {
		by := it.operands[1]
		if !strings.Contains(name, "shuffle") && (by != first.operands[1] || by.unknown != 0) {
			refuse("the work-items give %s different lanes", name)
		}
		from := source(it.lane(), int(by.bits), first.lane(), it.SubGroupSize)
		it.result = []word{t.unspecified()}
		if by.unknown == 0 && from >= 0 && from < len(all) && (wholeGroup || slices.Contains(members, all[from])) {
			it.result[0] = all[from].operands[0]
		}
	}
}

// reduction serves reductions and scans. It returns nil for another name.
func reduction(name string, t *ctype) func(members []*item) {
	cut := strings.LastIndex(name, "_")
	if cut < 0 {
		return nil
	}
	form := name[:cut]
	op, identity := combiner(name[cut+1:], t)
	if op == nil || !slices.Contains([]string{"reduce", "clustered_reduce", "scan_inclusive", "scan_exclusive"}, form) {
		return nil
	}
	return func(members []*item) {
		for len(members) > 0 {
			count := len(members)
			if form == "clustered_reduce" {
				count = clusterLength(members)
			}
			total := identity
			for _, it := range members[:count] {
				it.result = []word{total}
				total = op(total, it.operands[0], word{})
				if form == "scan_inclusive" {
					it.result[0] = total
				}
			}
			for _, it := range members[:count] {
				if strings.HasSuffix(form, "reduce") {
					it.result[0] = total
				}
			}
			members = members[count:]
		}
	}
}

// clusterLength counts the members that share the first one's cluster.
func clusterLength(members []*item) int {
	first := members[0]
	size := int(first.operands[1].bits)
	if size < 1 || size > first.SubGroupSize || size&(size-1) != 0 {
		refuse("a cluster of %d", size)
	}
	count := 1
	for count < len(members) && members[count].lane()/size == first.lane()/size {
		count++
	}
	return count
}
