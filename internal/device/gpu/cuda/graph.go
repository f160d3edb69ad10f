package cuda

import (
	"errors"
	"unsafe"
)

// Graph is recorded work, ready to run.
type Graph uintptr

// Capture makes a graph of what queue puts in a stream, instead of running it.
func (c Context) Capture(s Stream, queue func() error) (Graph, error) {
	const anyThread = 2
	if err := c.call(&cuStreamBeginCapture, uintptr(s), anyThread); err != nil {
		return 0, err
	}
	var recorded uintptr
	err := errors.Join(queue(), c.call(&cuStreamEndCapture, uintptr(s), uintptr(unsafe.Pointer(&recorded))))
	if recorded == 0 {
		return 0, err
	}
	defer func() { _ = c.call(&cuGraphDestroy, recorded) }() // nothing depends on it
	var g Graph
	if err == nil {
		err = c.call(&cuGraphInstantiate, uintptr(unsafe.Pointer(&g)), recorded, 0)
	}
	return g, err
}

// LaunchGraph queues a graph's work.
func (c Context) LaunchGraph(s Stream, g Graph) error {
	return c.call(&cuGraphLaunch, uintptr(g), uintptr(s))
}

// DestroyGraph releases a graph.
func (c Context) DestroyGraph(g Graph) error { return c.call(&cuGraphExecDestroy, uintptr(g)) }
