// Package calls removes the calls that cannot be inlined, so that the back ends never see one. A call
// through a pointer becomes a choice among direct calls, and recursion becomes a loop over a stack
// in private memory.
package calls

import "slices"

// findCycles returns the strongly connected components, of what the nodes reach, that have a cycle.
// It is Tarjan's algorithm.
func findCycles[Node comparable](nodes []Node, successors func(Node) []Node) (cycles [][]Node) {
	// low is the deepest place in open that a node is known to reach, counted from 1.
	low, closed := map[Node]int{}, map[Node]bool{}
	var open []Node
	var visit func(Node)
	visit = func(node Node) {
		if low[node] != 0 {
			return
		}
		open = append(open, node)
		place, next := len(open), successors(node)
		low[node] = place
		for _, successor := range next {
			visit(successor)
			if !closed[successor] {
				low[node] = min(low[node], low[successor])
			}
		}
		if low[node] < place {
			return
		}
		component := slices.Clone(open[place-1:])
		open = open[:place-1]
		for _, member := range component {
			closed[member] = true
		}
		if len(component) > 1 || slices.Contains(next, node) {
			cycles = append(cycles, component)
		}
	}
	for _, node := range nodes {
		visit(node)
	}
	return cycles
}
