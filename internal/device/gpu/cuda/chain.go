package cuda

// #include "calls.h"
import "C"

import (
	"errors"
	"unsafe"
)

// Chain is a graph of launches that run one after another. Their grids and parameters can change.
type Chain struct {
	context  Context
	template uintptr // owns the nodes
	nodes    []uintptr
	graph    Graph
}

// NewChain returns a chain of the launches.
func (c Context) NewChain(launches []Launch) (*Chain, error) {
	chain := &Chain{context: c, nodes: make([]uintptr, len(launches))}
	if err := c.call(&cuGraphCreate, uintptr(unsafe.Pointer(&chain.template)), 0); err != nil {
		return nil, err
	}
	for i := range launches {
		node, previous := &chain.nodes[i], &chain.nodes[max(i-1, 0)]
		err := c.callWithNode(&cuGraphAddKernelNode, &launches[i],
			uintptr(unsafe.Pointer(node)), chain.template, uintptr(unsafe.Pointer(previous)), uintptr(min(i, 1)))
		if err != nil {
			return nil, errors.Join(err, chain.Destroy())
		}
	}
	if err := c.call(&cuGraphInstantiate, uintptr(unsafe.Pointer(&chain.graph)), chain.template, 0); err != nil {
		return nil, errors.Join(err, chain.Destroy())
	}
	return chain, nil
}

// Set replaces a launch with another of the same function. Runs that are already queued keep the old one.
func (c *Chain) Set(index int, l *Launch) error {
	return c.context.callWithNode(&cuGraphExecKernelNodeSetParams, l, uintptr(c.graph), c.nodes[index])
}

// Run queues the launches.
func (c *Chain) Run(s Stream) error { return c.context.LaunchGraph(s, c.graph) }

// Destroy releases the chain once its runs have ended, without waiting.
func (c *Chain) Destroy() (err error) {
	if c.graph != 0 {
		err = c.context.DestroyGraph(c.graph)
	}
	return errors.Join(err, c.context.call(&cuGraphDestroy, c.template))
}

// callWithNode is call with the description of a graph's node as a further argument.
//
//go:uintptrescapes
func (c Context) callWithNode(f *function, l *Launch, args ...uintptr) error {
	return check(f, C.heddle_cu_call_with_node(C.uintptr_t(c), C.uintptr_t(f.address), words(args), C.uint32_t(len(args)),
		l.grid(), l.Header, l.block(), l.offsets(), C.uint32_t(len(l.Offsets))))
}
