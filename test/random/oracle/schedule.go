package oracle

import (
	"cmp"
	"iter"
	"slices"
)

// machine is the state of one launch.
type machine struct {
	Options
	offset, global, local [3]uint64
	objects               []*object
	clock                 int
}

// team is a work-group or a sub-group.
type team struct {
	items       []*item
	lastBarrier int
}

// item is a work-item.
type item struct {
	*machine
	group, subGroup                 *team
	groupID, localID, localSize     [3]uint64
	index                           int // the linear local id
	registers                       []word
	private                         Contents
	steps, lastRelease, lastAcquire int
	// perhaps counts the branches on unspecified values that the work-item is inside.
	perhaps int
	// polled says that it has read an atomic or volatile value since it last let others run.
	polled bool

	suspend func(struct{}) bool
	resume  func() (struct{}, bool)
	ended   bool
	// waiting is the barrier or collective function at which it stands, with what it brought and what it gets.
	waiting  *meeting
	operands [2]word
	result   []word
}

// meeting is a call of a barrier or collective function.
type meeting struct {
	name string
	// order is its place in the source, and loops has the register that counts the trips of each loop around it.
	order int
	loops []int
	// A function that is not uniform may be called by a part of the sub-group.
	wholeGroup, uniform bool
	// combine sets the result of each work-item that came.
	combine func(members []*item)
}

func newMachine(launch Launch, options Options) *machine {
	m := &machine{Options: options, global: [3]uint64{1, 1, 1}, local: [3]uint64{1, 1, 1}}
	copy(m.offset[:], launch.Offset)
	copy(m.global[:], launch.Global)
	copy(m.local[:], launch.Local)
	return m
}

func (m *machine) groups(dim int) uint64 { return (m.global[dim] + m.local[dim] - 1) / m.local[dim] }

// turns yields the numbers below n in the order in which the machine runs things.
func (m *machine) turns(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if m.Backwards {
				i = n - 1 - i
			}
			if !yield(i) {
				return
			}
		}
	}
}

func coordinates(linear int, size [3]uint64) [3]uint64 {
	i := uint64(linear)
	return [3]uint64{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}
}

func (m *machine) runGroups(p *program) {
	counts := [3]uint64{m.groups(0), m.groups(1), m.groups(2)}
	var pool []*item
	for number := range m.turns(int(counts[0] * counts[1] * counts[2])) {
		id, size := coordinates(number, counts), m.local
		for dim := range size {
			size[dim] = min(size[dim], m.global[dim]-id[dim]*size[dim])
		}
		if m.FindRaces {
			pool = nil // a history tells work-items apart by their addresses
		}
		count := int(size[0] * size[1] * size[2])
		for len(pool) < count {
			pool = append(pool, p.newItem(m))
		}
		group := &team{items: pool[:count]}
		var subGroups []*team
		for lanes := range slices.Chunk(group.items, m.SubGroupSize) {
			subGroups = append(subGroups, &team{items: lanes})
		}
		for i, it := range group.items {
			it.group, it.subGroup = group, subGroups[i/m.SubGroupSize]
			it.groupID, it.localID, it.localSize, it.index = id, coordinates(i, size), size, i
			it.steps, it.ended = 0, false
		}
		for _, o := range m.objects {
			if o.space == localSpace {
				fill(o.Unknown, 0xff)
				o.history = nil
			}
		}
		if p.cooperates {
			m.interleave(p, group, subGroups)
			continue
		}
		for i := range m.turns(count) {
			p.kernel.run(group.items[i])
		}
	}
}

// interleave runs a work-group whose work-items wait for each other, each as a coroutine.
func (m *machine) interleave(p *program, group *team, subGroups []*team) {
	for _, it := range group.items {
		var stop func()
		it.resume, stop = iter.Pull(func(suspend func(struct{}) bool) {
			defer func() {
				if problem := recover(); problem != nil && problem != (abandoned{}) {
					panic(problem)
				}
			}()
			it.suspend = suspend
			p.kernel.run(it)
			it.ended = true
		})
		defer stop()
	}
	for {
		spinning := false
		for i := range m.turns(len(subGroups)) {
			spinning = m.advance(subGroups[i]) || spinning
		}
		if spinning {
			continue
		}
		members := foremost(group.items)
		if len(members) == 0 {
			return
		}
		meet(members, group)
	}
}

// abandoned unwinds a work-item after another one was refused.
type abandoned struct{}

func (it *item) pause() {
	if !it.suspend(struct{}{}) {
		panic(abandoned{})
	}
}

// advance runs a sub-group until it needs the rest of its group, and reports whether it only polls. A
// work-item that polls holds up its sub-group, since OpenCL promises progress to sub-groups alone.
func (m *machine) advance(subGroup *team) (spinning bool) {
	for {
		for i := range m.turns(len(subGroup.items)) {
			it := subGroup.items[i]
			if it.ended || it.waiting != nil {
				continue
			}
			it.resume()
			if !it.ended && it.waiting == nil {
				return true
			}
		}
		members := foremost(subGroup.items)
		if len(members) == 0 || members[0].waiting.wholeGroup {
			return false
		}
		meet(members, subGroup)
	}
}

// foremost returns the waiting work-items that are the least far through the program. Running these
// first makes work-items that took different paths meet again where the source's branches and loops end.
func foremost(items []*item) (members []*item) {
	for _, it := range items {
		switch {
		case it.waiting == nil:
		case len(members) == 0 || progress(it, members[0]) < 0:
			members = append(members[:0], it)
		case progress(it, members[0]) == 0:
			members = append(members, it)
		}
	}
	return members
}

func progress(a, b *item) int {
	for depth, loop := range a.waiting.loops {
		if depth >= len(b.waiting.loops) || b.waiting.loops[depth] != loop {
			break
		}
		if a.registers[loop] != b.registers[loop] {
			return cmp.Compare(a.registers[loop].bits, b.registers[loop].bits)
		}
	}
	return cmp.Compare(a.waiting.order, b.waiting.order)
}

func meet(members []*item, all *team) {
	m := members[0].waiting
	if m.uniform && len(members) != len(all.items) {
		refuse("%d of %d work-items reach %s", len(members), len(all.items), m.name)
	}
	m.combine(members)
	for _, it := range members {
		it.waiting = nil
	}
}
