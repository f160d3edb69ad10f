package hip

import (
	"maps"
	"slices"
)

// A graph is operations and the order among them. As in CUDA, only one thread at a time may change it.
type graph struct {
	handle hipGraph_t
	nodes  []*node // in the order of their making
	// objects counts the graph's references to each user object.
	objects map[*userObject]uint64
	// embedded says that it is a node's, and ends with that.
	embedded bool
	// executable is the latest one, if the graph has nodes that allocate or free.
	executable hipGraphExec_t
}

type node struct {
	handle hipGraphNode_t
	graph  *graph // nil once it is destroyed
	// op is nil for an empty node.
	op                       operation
	dependencies, dependents []*node
	original                 *node
	attributes               launchAttributes
	disabled                 bool // only in an executable
}

// childGraph is the operation of a node that holds a graph.
type childGraph struct{ *graph }

func (op childGraph) submit(s *stream) error {
	order, err := op.flatten(nil)
	for _, op := range order {
		if err == nil {
			err = op.submit(s)
		}
	}
	return err
}

var (
	graphs = newTable[hipGraph_t, graph]("graph")
	nodes  = newTable[hipGraphNode_t, node]("node")
)

func (h hipGraph_t) resolve(*call) (*graph, error) { return graphs.find(h, hipErrorInvalidValue) }

func (h hipGraphNode_t) resolve(*call) (*node, error) { return nodes.find(h, hipErrorInvalidValue) }

func (g *graph) name() hipGraph_t { return graphs.handleOf(g, &g.handle) }

func (n *node) name() hipGraphNode_t { return nodes.handleOf(n, &n.handle) }

func namesOf(list []*node) (names []hipGraphNode_t) {
	for _, n := range list {
		names = append(names, n.name())
	}
	return names
}

// A counted operation lives as long as a node has it.
type counted interface {
	retain()
	release()
}

// kept returns the form of an operation that a node can own.
func kept(op operation) operation {
	switch op := op.(type) {
	case childGraph:
		clone := op.clone()
		clone.embedded = true
		return childGraph{clone}
	case counted:
		op.retain()
	}
	return op
}

// set replaces the node's operation, with nil if the node is going.
func (n *node) set(op operation) {
	old := n.op
	n.op = kept(op)
	if launch, ok := op.(*kernelLaunch); ok && launch.cooperative {
		n.attributes.cooperative = 1
	}
	n.applyAttributes()
	switch old := old.(type) {
	case childGraph:
		old.destroy()
	case counted:
		old.release()
	}
}

func (n *node) applyAttributes() {
	if launch, ok := n.op.(*kernelLaunch); ok && launch.cooperative != (n.attributes.cooperative != 0) {
		changed := *launch
		changed.cooperative = !changed.cooperative
		n.op = &changed
	}
}

func (g *graph) add(op operation, dependencies []*node) *node {
	n := &node{graph: g}
	n.set(op)
	for _, d := range dependencies {
		if d.graph == g { // A capture's tip may have been destroyed.
			n.dependOn(d)
		}
	}
	g.nodes = append(g.nodes, n)
	return n
}

func (n *node) dependOn(d *node) {
	n.dependencies, d.dependents = append(n.dependencies, d), append(d.dependents, n)
}

func (g *graph) clone() *graph {
	clone, twins := &graph{objects: maps.Clone(g.objects)}, make(map[*node]*node, len(g.nodes))
	for _, n := range g.nodes {
		twin := clone.add(n.op, nil)
		twin.original, twin.attributes, twin.disabled, twins[n] = n, n.attributes, n.disabled, twin
	}
	for _, n := range g.nodes {
		for _, d := range n.dependencies {
			twins[n].dependOn(twins[d])
		}
	}
	for object, count := range g.objects {
		object.refs.Add(int64(count))
	}
	return clone
}

func (n *node) destroy() {
	nodes.remove(n.handle)
	n.set(nil)
	n.graph = nil
}

func (g *graph) destroy() {
	graphs.remove(g.handle)
	for _, n := range g.nodes {
		n.destroy()
	}
	for object, count := range g.objects {
		object.release(count)
	}
	g.nodes, g.objects = nil, nil
}

// sorted returns the nodes so that each comes after its dependencies, and otherwise in about the order of their making.
func (g *graph) sorted() (order []*node, err error) {
	waiting := make(map[*node]int, len(g.nodes))
	for _, n := range g.nodes {
		if waiting[n] += len(n.dependencies); waiting[n] > 0 {
			continue
		}
		delete(waiting, n)
		first := len(order)
		for order = append(order, n); first < len(order); first++ {
			for _, next := range order[first].dependents {
				// A node that the outer loop has yet to reach counts below zero.
				if waiting[next]--; waiting[next] == 0 {
					order = append(order, next)
				}
			}
		}
	}
	if len(order) < len(g.nodes) {
		return nil, invalid("the graph has a cycle")
	}
	return order, nil
}

// flatten appends the operations of the graph and of those within it, in an order that they can run in.
func (g *graph) flatten(ops []operation) ([]operation, error) {
	order, err := g.sorted()
	for _, n := range order {
		if child, ok := n.op.(childGraph); ok && err == nil {
			ops, err = child.flatten(ops)
		} else if n.op != nil && !n.disabled {
			ops = append(ops, n.op)
		}
	}
	return ops, err
}

// nodesAt resolves a list of different nodes of the graph.
func (g *graph) nodesAt(list constPointer[hipGraphNode_t], count uint64) (found []*node, err error) {
	if count > uint64(len(g.nodes)) {
		return nil, invalid("the graph has fewer than %d nodes", count)
	}
	for _, h := range list.list(count) {
		n, err := g.own(h)
		if err != nil {
			return nil, err
		} else if slices.Contains(found, n) {
			return nil, invalid("%s is listed twice", handleName(uintptr(h)))
		}
		found = append(found, n)
	}
	return found, nil
}

func (g *graph) own(h hipGraphNode_t) (*node, error) {
	n, err := h.resolve(nil)
	if err == nil && n.graph != g {
		return nil, invalid("%s is of another graph", handleName(uintptr(h)))
	}
	return n, err
}

func hipGraphCreate(_ *call, created out[hipGraph_t], flags uint32) error {
	if err := checkFlags(flags, 0); err != nil {
		return err
	}
	return created.give(new(graph).name())
}

//api:also cuGraphDestroy
func hipGraphDestroy(_ *call, graph *graph) error {
	captures.mu.Lock()
	capturing := slices.ContainsFunc(captures.active, func(k *capture) bool { return k.graph == graph })
	captures.mu.Unlock()
	if capturing {
		return fail(hipErrorIllegalState, "a capture is adding to the graph")
	}
	if !graph.embedded {
		graph.destroy()
	}
	return nil
}

func hipGraphClone(_ *call, clone out[hipGraph_t], graph *graph) error {
	if graph.hasMemoryNodes() {
		return fail(hipErrorNotSupported, "a graph that allocates or frees cannot be cloned")
	}
	return clone.give(graph.clone().name())
}

func hipGraphNodeFindInClone(_ *call, found out[hipGraphNode_t], original *node, clone *graph) error {
	i := slices.IndexFunc(clone.nodes, func(n *node) bool { return n.original == original })
	if i < 0 {
		return invalid("the graph has no clone of the node")
	}
	return found.give(clone.nodes[i].name())
}

func hipGraphDestroyNode(_ *call, node *node) error {
	if node.isMemoryNode() {
		return fail(hipErrorNotSupported, "a node that allocates or frees cannot be destroyed")
	}
	for _, d := range node.dependencies {
		d.dependents = without(d.dependents, node)
	}
	for _, d := range node.dependents {
		d.dependencies = without(d.dependencies, node)
	}
	node.graph.nodes = without(node.graph.nodes, node)
	node.destroy()
	return nil
}

// eachEdge resolves pairs of nodes.
func (g *graph) eachEdge(from, to constPointer[hipGraphNode_t], count uint64, f func(from, to *node) error) error {
	for i, h := range from.list(count) {
		first, err := g.own(h)
		if err != nil {
			return err
		}
		second, err := g.own(to.list(count)[i])
		if err == nil {
			err = f(first, second)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func hipGraphAddDependencies(_ *call, graph *graph, from, to constPointer[hipGraphNode_t], count size_t) error {
	return graph.eachEdge(from, to, count, func(from, to *node) error {
		if from == to || slices.Contains(to.dependencies, from) {
			return invalid("the edge is there already, or from a node to itself")
		}
		to.dependOn(from)
		return nil
	})
}

func hipGraphRemoveDependencies(_ *call, graph *graph, from, to constPointer[hipGraphNode_t], count size_t) error {
	return graph.eachEdge(from, to, count, func(from, to *node) error {
		if !slices.Contains(to.dependencies, from) {
			return invalid("there is no such edge")
		}
		to.dependencies, from.dependents = without(to.dependencies, from), without(from.dependents, to)
		return nil
	})
}

// giveNodes fills as much of a list as there is room for. Without a list it only counts.
func giveNodes(list pointer[hipGraphNode_t], count out[size_t], answer []*node) error {
	if list != 0 {
		room := list.list(count.get())
		answer = answer[:min(len(answer), len(room))]
		clear(room[copy(room, namesOf(answer)):])
	}
	return count.give(uint64(len(answer)))
}

func hipGraphGetNodes(_ *call, graph *graph, list pointer[hipGraphNode_t], count out[size_t]) error {
	return giveNodes(list, count, graph.nodes)
}

func hipGraphGetRootNodes(_ *call, graph *graph, list pointer[hipGraphNode_t], count out[size_t]) error {
	return giveNodes(list, count, slices.DeleteFunc(slices.Clone(graph.nodes), func(n *node) bool { return len(n.dependencies) > 0 }))
}

func hipGraphGetEdges(_ *call, graph *graph, from, to pointer[hipGraphNode_t], count out[size_t]) error {
	if (from == 0) != (to == 0) {
		return invalid("there is only one of the two lists")
	}
	var firsts, seconds []*node
	for _, n := range graph.nodes {
		for _, d := range n.dependents {
			firsts, seconds = append(firsts, n), append(seconds, d)
		}
	}
	room := count.get()
	_ = giveNodes(from, count, firsts) // cannot fail
	count.set(room)
	return giveNodes(to, count, seconds)
}

func hipGraphNodeGetDependencies(_ *call, node *node, list pointer[hipGraphNode_t], count out[size_t]) error {
	return giveNodes(list, count, node.dependencies)
}

func hipGraphNodeGetDependentNodes(_ *call, node *node, list pointer[hipGraphNode_t], count out[size_t]) error {
	return giveNodes(list, count, node.dependents)
}

func typeOf(op operation) hipGraphNodeType {
	switch op.(type) {
	case *kernelLaunch:
		return hipGraphNodeTypeKernel
	case *transfer:
		return hipGraphNodeTypeMemcpy
	case *fill:
		return hipGraphNodeTypeMemset
	case hostCall:
		return hipGraphNodeTypeHost
	case childGraph:
		return hipGraphNodeTypeGraph
	case eventWait:
		return hipGraphNodeTypeWaitEvent
	case eventRecord:
		return hipGraphNodeTypeEventRecord
	case graphAlloc:
		return hipGraphNodeTypeMemAlloc
	case graphFree:
		return hipGraphNodeTypeMemFree
	}
	return hipGraphNodeTypeEmpty
}

func hipGraphNodeGetType(_ *call, node *node, kind out[hipGraphNodeType]) error {
	return kind.give(typeOf(node.op))
}
