package cuda

import (
	"errors"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device/gpu"
)

// graph is built node by node. Capturing a stream would be shorter, but during a capture the
// application's own cudaDeviceSynchronize fails, whatever the thread and the capture mode.
type graph struct {
	context    *context
	template   uintptr // owns the nodes
	nodes      []uintptr
	executable uintptr
	// endsInKernel says that the last node is a launch that is not cooperative.
	endsInKernel bool
}

func (c *context) NewGraph() (gpu.Graph, error) {
	var template uintptr
	if err := c.call(cuGraphCreate, uintptr(unsafe.Pointer(&template)), 0); err != nil {
		return nil, err
	}
	return &graph{context: c, template: template}, nil
}

// grow makes room for a node. It returns that, and the list of the one or no node that it follows.
func (g *graph) grow() (node, after *uintptr, count uintptr) {
	g.nodes, g.endsInKernel = append(g.nodes, 0), false
	last := len(g.nodes) - 1
	if last == 0 {
		return &g.nodes[0], nil, 0
	}
	return &g.nodes[last], &g.nodes[last-1], 1
}

func (g *graph) Launch(l gpu.Launch) error {
	c := g.context
	// Code made for a dependent launch also runs after an ordinary edge, which is all that older drivers have.
	dependent := l.Grid.Mode == gpu.Dependent && g.endsInKernel && cuGraphAddDependencies.address != 0
	node, after, count := g.grow()
	if dependent {
		count = 0
	}
	err := c.callWithNode(cuGraphAddKernelNode, &l, uintptr(unsafe.Pointer(node)), g.template, uintptr(unsafe.Pointer(after)), count)
	g.endsInKernel = l.Grid.Mode != gpu.Cooperative
	switch {
	case err != nil:
		return err
	case dependent:
		const programmaticPort, programmaticEdge = 1, 1
		edge := [8]byte{0: programmaticPort, 2: programmaticEdge} // a CUgraphEdgeData
		return c.call(cuGraphAddDependencies, g.template, uintptr(unsafe.Pointer(after)), uintptr(unsafe.Pointer(node)), uintptr(unsafe.Pointer(&edge)), 1)
	case l.Grid.Mode == gpu.Cooperative:
		const cooperative = 2
		value := [16]uint32{1} // a CUkernelNodeAttrValue
		return c.call(cuGraphKernelNodeSetAttribute, *node, cooperative, uintptr(unsafe.Pointer(&value)))
	}
	return nil
}

func (g *graph) Copy(to, from gpu.End, size uint64) error {
	to.Pitch, from.Pitch = 0, 0
	return g.CopyRows(to, from, size, 1)
}

func (g *graph) CopyRows(to, from gpu.End, width, rows uint64) error {
	type end struct {
		_           [4]uint64 // x, y, z and the level of detail
		memory      memory
		_           uint64
		pitch, rows uint64
	}
	description := struct { // a CUDA_MEMCPY3D
		from, to           end
		width, rows, depth uint64
	}{
		end{memory: memoryAt(from), pitch: from.Pitch, rows: rows},
		end{memory: memoryAt(to), pitch: to.Pitch, rows: rows},
		width, rows, 1,
	}
	return g.add(cuGraphAddMemcpyNode, unsafe.Pointer(&description))
}

func (g *graph) FillWords(address uint64, word uint32, count uint64) error {
	description := struct { // a CUDA_MEMSET_NODE_PARAMS
		address, pitch      uint64
		value, elementBytes uint32
		width, rows         uint64
	}{address: address, value: word, elementBytes: 4, width: count, rows: 1}
	return g.add(cuGraphAddMemsetNode, unsafe.Pointer(&description))
}

func (g *graph) add(f *function, description unsafe.Pointer) error {
	node, after, count := g.grow()
	return g.context.call(f, uintptr(unsafe.Pointer(node)), g.template, uintptr(unsafe.Pointer(after)), count,
		uintptr(description), uintptr(g.context.current.handle))
}

func (g *graph) Instantiate() error {
	return g.context.call(cuGraphInstantiate, uintptr(unsafe.Pointer(&g.executable)), g.template, 0)
}

func (g *graph) Update(index int, l gpu.Launch) error {
	return g.context.callWithNode(cuGraphExecKernelNodeSetParams, &l, g.executable, g.nodes[index])
}

func (g *graph) Run(s gpu.Stream) error {
	return g.context.call(cuGraphLaunch, g.executable, s.(*stream).handle)
}

func (g *graph) Destroy() (err error) {
	if g.executable != 0 {
		err = g.context.call(cuGraphExecDestroy, g.executable)
	}
	return errors.Join(err, g.context.call(cuGraphDestroy, g.template))
}
