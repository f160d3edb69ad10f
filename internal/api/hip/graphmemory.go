package hip

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/core"
)

// graphMemory is what a node allocates. Its address must be known from the start, so it is taken when the node
// is made, and kept while a node names it or the application holds it.
type graphMemory struct {
	*allocation
	params hipMemAllocNodeParams
	refs   atomic.Int64
	// held says that a launch has allocated it, and nothing has freed it since. That counts as a reference.
	held atomic.Bool
}

type (
	graphAlloc struct{ *graphMemory }
	graphFree  struct{ *graphMemory }
)

// newGraphAlloc gives the caller a reference.
func newGraphAlloc(x *context, size uint64) (graphAlloc, error) {
	a, err := x.allocate(deviceMemory, size, 0)
	if err != nil {
		return graphAlloc{}, err
	}
	props := hipMemPoolProps{allocType: hipMemAllocationTypePinned, location: hipMemLocation{hipMemLocationTypeDevice, x.ordinal}}
	a.graph = &graphMemory{allocation: a, params: hipMemAllocNodeParams{poolProps: props, bytesize: size, dptr: a.address}}
	a.graph.retain()
	return graphAlloc{a.graph}, nil
}

func (m *graphMemory) retain() { m.refs.Add(1) }

func (m *graphMemory) release() {
	if m.refs.Add(-1) == 0 {
		m.free()
	}
}

func (m *graphMemory) account(change func(u *usage)) {
	m.context.mu.Lock()
	defer m.context.mu.Unlock()
	u := &m.context.graphMemory
	change(u)
	u.reserved = max(u.reserved, u.used)
	u.note()
}

// drop ends the application's hold, if it has one. Work may use the memory until an event, which may be nil.
func (m *graphMemory) drop(last *core.Event) bool {
	if !m.held.Swap(false) {
		return false
	}
	m.account(func(u *usage) { u.used -= min(m.size, u.used) })
	after(last, m.release)
	return true
}

func (op graphAlloc) submit(*stream) error {
	if op.held.Swap(true) {
		return invalid("an earlier launch has allocated the memory at %#x, and nothing has freed it", op.address)
	}
	op.retain()
	op.account(func(u *usage) { u.used += op.size })
	return nil
}

func (op graphFree) submit(s *stream) error {
	if !op.drop(s.queue.Last()) {
		return invalid("the graph's memory at %#x is not allocated at present", op.address)
	}
	return nil
}

func (n *node) isMemoryNode() bool {
	return typeOf(n.op) == hipGraphNodeTypeMemAlloc || typeOf(n.op) == hipGraphNodeTypeMemFree
}

func (g *graph) hasMemoryNodes() bool { return slices.ContainsFunc(g.nodes, (*node).isMemoryNode) }

func addAlloc(c *call, to destination, p *hipMemAllocNodeParams) error {
	x, err := p.poolProps.context(c)
	if err != nil {
		return err
	} else if p.bytesize == 0 {
		return invalid("a node cannot allocate nothing")
	}
	for _, access := range p.accessDescs.list(p.accessDescCount) {
		if _, err := access.grant(c, x); err != nil {
			return err
		}
	}
	op, err := newGraphAlloc(x, p.bytesize)
	if err != nil {
		return err
	}
	defer op.release()
	p.dptr, op.params.poolProps = op.address, p.poolProps
	return to(op, nil)
}

func hipGraphAddMemAllocNode(c *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	params out[hipMemAllocNodeParams],
) error {
	return addAlloc(c, graph.adding(node, dependencies, numDependencies), params.target())
}

func hipGraphAddMemFreeNode(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	ptr address,
) error {
	a, err := startOf(ptr, deviceMemory)
	if err != nil || a.graph == nil || slices.ContainsFunc(graph.nodes, graphFree{a.graph}.isOf) {
		return cmp.Or(err, invalid("no graph allocates %#x, or this one frees it already", ptr))
	}
	return graph.adding(node, dependencies, numDependencies)(graphFree{a.graph}, nil)
}

func (op graphFree) isOf(n *node) bool { return n.op == op }

func hipGraphMemAllocNodeGetParams(_ *call, node *node, params out[hipMemAllocNodeParams]) error {
	return query(node, params, func(op graphAlloc) hipMemAllocNodeParams { return op.params })
}

func hipGraphMemFreeNodeGetParams(_ *call, node *node, ptr address) error {
	if ptr == 0 {
		return isNull("ptr")
	}
	return query(node, out[address](ptr), func(op graphFree) address { return op.address })
}

func hipDeviceGetGraphMemAttribute(_ *call, device *context, attribute hipGraphMemAttributeType, value address) error {
	if err := checkEnum(attribute, hipGraphMemAttrUsedMemCurrent, hipGraphMemAttrReservedMemHigh); err != nil {
		return err
	} else if value == 0 {
		return isNull("value")
	}
	device.mu.Lock()
	defer device.mu.Unlock()
	u := &device.graphMemory
	return put(value, [...]uint64{u.used, u.mostUsed, u.reserved, u.mostReserved}[attribute])
}

func hipDeviceSetGraphMemAttribute(_ *call, device *context, attribute hipGraphMemAttributeType, value address) error {
	device.mu.Lock()
	defer device.mu.Unlock()
	switch zero := pointer[uint64](value).get() == 0; {
	case zero && attribute == hipGraphMemAttrUsedMemHigh:
		device.graphMemory.mostUsed = 0
	case zero && attribute == hipGraphMemAttrReservedMemHigh:
		device.graphMemory.mostReserved = 0
	default:
		return invalid("only the high marks can be set, and only to 0")
	}
	return nil
}

func hipDeviceGraphMemTrim(_ *call, device *context) error {
	device.mu.Lock()
	defer device.mu.Unlock()
	device.graphMemory.reserved = device.graphMemory.used
	return nil
}
