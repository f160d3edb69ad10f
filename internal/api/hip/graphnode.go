package hip

import "cmp"

// Each kind of node has three calls that take its parameters: to add one, to change one, and to change
// one in an executable. Each makes the operation, and hands it to one of these.

// A destination takes an operation, or the error of making it.
type destination func(op operation, err error) error

func (g *graph) adding(created out[hipGraphNode_t], dependencies constPointer[hipGraphNode_t], count uint64) destination {
	return func(op operation, opErr error) error {
		after, err := g.nodesAt(dependencies, count)
		if err := cmp.Or(err, opErr); err != nil {
			return err
		}
		return created.give(g.add(op, after).name())
	}
}

func (n *node) replace(op operation, err error) error {
	if err := cmp.Or(err, n.checkType(typeOf(op))); err != nil {
		return err
	}
	n.set(op)
	return nil
}

func (n *node) checkType(kind hipGraphNodeType) error {
	if typeOf(n.op) != kind {
		return invalid("%s is another type of node", handleName(uintptr(n.handle)))
	}
	return nil
}

// query answers with something of a node's operation.
func query[Op operation, T any](n *node, answer out[T], get func(Op) T) error {
	if op, ok := n.op.(Op); ok {
		return answer.give(get(op))
	}
	return n.checkType(hipGraphNodeTypeCount)
}

func (p hipKernelNodeParams) launch(c *call) (operation, error) {
	x, err := c.current()
	if err != nil {
		return nil, err
	}
	k, err := kernelAddress(p.func_).resolve(c)
	if err != nil {
		return nil, err
	}
	g := geometry{p.gridDim, p.blockDim, uint64(p.sharedMemBytes), false}
	if err := g.check(k.function, x, moduleCodes); err != nil {
		return nil, err
	}
	return newKernelLaunch(x, k.function, &g, p.kernelParams, p.extra)
}

func (op *kernelLaunch) params() hipKernelNodeParams {
	registry.mu.RLock()
	defer registry.mu.RUnlock()
	return hipKernelNodeParams{
		func_: cmp.Or(op.host, address(op.handle)), gridDim: op.grid, blockDim: op.block, sharedMemBytes: uint32(op.sharedBytes),
		kernelParams: pointer[address](addressOf(op.parameters)),
	}
}

// copying is for the copies of a run of bytes, which a node cannot leave empty or overlapping.
func copying(t *transfer, err error) (operation, error) {
	if err == nil && (t.extent[0] == 0 || max(t.to.address, t.from.address)-min(t.to.address, t.from.address) < address(t.extent[0])) {
		return nil, invalid("the copy is empty, or its ends overlap")
	}
	return t, err
}

func recordOf(h hipEvent_t) (operation, error) {
	e, err := events.find(h, hipErrorInvalidValue)
	return eventRecord{e}, err
}

func waitFor(h hipEvent_t) (operation, error) {
	e, err := events.find(h, hipErrorInvalidValue)
	return eventWait{e}, err
}

func childOf(h hipGraph_t) (operation, error) {
	g, err := h.resolve(nil)
	if err == nil && g.hasMemoryNodes() {
		return nil, fail(hipErrorNotSupported, "a graph that allocates or frees cannot be a child")
	}
	return childGraph{g}, err
}

func hipGraphAddEmptyNode(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t) error {
	return graph.adding(node, dependencies, numDependencies)(nil, nil)
}

func hipGraphAddKernelNode(c *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	params in[hipKernelNodeParams],
) error {
	return graph.adding(node, dependencies, numDependencies)(params.get().launch(c))
}

func hipGraphKernelNodeSetParams(c *call, node *node, params in[hipKernelNodeParams]) error {
	return node.replace(params.get().launch(c))
}

func hipGraphExecKernelNodeSetParams(c *call, exec *executable, node *node, params in[hipKernelNodeParams]) error {
	return exec.changing(c, node)(params.get().launch(c))
}

func hipGraphAddMemcpyNode(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	params in[hipMemcpy3DParms],
) error {
	return graph.adding(node, dependencies, numDependencies)(params.get().transfer())
}

func hipGraphMemcpyNodeSetParams(_ *call, node *node, params in[hipMemcpy3DParms]) error {
	return node.replace(params.get().transfer())
}

func hipGraphExecMemcpyNodeSetParams(c *call, exec *executable, node *node, params in[hipMemcpy3DParms]) error {
	return exec.changing(c, node)(params.get().transfer())
}

func hipGraphAddMemcpyNode1D(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	dst address, src constAddress, size size_t, kind hipMemcpyKind,
) error {
	return graph.adding(node, dependencies, numDependencies)(linear(dst, src, size, kind))
}

func hipGraphMemcpyNodeSetParams1D(_ *call, node *node, dst address, src constAddress, size size_t, kind hipMemcpyKind) error {
	return node.replace(copying(linear(dst, src, size, kind)))
}

func hipGraphExecMemcpyNodeSetParams1D(c *call, exec *executable, node *node, dst address, src constAddress, size size_t, kind hipMemcpyKind) error {
	return exec.changing(c, node)(copying(linear(dst, src, size, kind)))
}

func hipGraphAddMemcpyNodeToSymbol(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	symbol variable, src constAddress, size, offset size_t, kind hipMemcpyKind,
) error {
	return graph.adding(node, dependencies, numDependencies)(copying(toSymbol(symbol, src, size, offset, kind)))
}

func hipGraphMemcpyNodeSetParamsToSymbol(_ *call, node *node, symbol variable, src constAddress, size, offset size_t, kind hipMemcpyKind) error {
	return node.replace(copying(toSymbol(symbol, src, size, offset, kind)))
}

func hipGraphExecMemcpyNodeSetParamsToSymbol(c *call, exec *executable, node *node, symbol variable, src constAddress, size, offset size_t, kind hipMemcpyKind) error {
	return exec.changing(c, node)(copying(toSymbol(symbol, src, size, offset, kind)))
}

func hipGraphAddMemcpyNodeFromSymbol(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	dst address, symbol variable, size, offset size_t, kind hipMemcpyKind,
) error {
	return graph.adding(node, dependencies, numDependencies)(copying(fromSymbol(dst, symbol, size, offset, kind)))
}

func hipGraphMemcpyNodeSetParamsFromSymbol(_ *call, node *node, dst address, symbol variable, size, offset size_t, kind hipMemcpyKind) error {
	return node.replace(copying(fromSymbol(dst, symbol, size, offset, kind)))
}

func hipGraphExecMemcpyNodeSetParamsFromSymbol(c *call, exec *executable, node *node, dst address, symbol variable, size, offset size_t, kind hipMemcpyKind) error {
	return exec.changing(c, node)(copying(fromSymbol(dst, symbol, size, offset, kind)))
}

func hipGraphAddMemsetNode(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	params in[hipMemsetParams],
) error {
	return graph.adding(node, dependencies, numDependencies)(params.get().fill())
}

func hipGraphMemsetNodeSetParams(_ *call, node *node, params in[hipMemsetParams]) error {
	return node.replace(params.get().fill())
}

func hipGraphExecMemsetNodeSetParams(c *call, exec *executable, node *node, params in[hipMemsetParams]) error {
	return exec.changing(c, node)(params.get().fill())
}

func hipGraphAddHostNode(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	params in[hipHostNodeParams],
) error {
	return graph.adding(node, dependencies, numDependencies)(newHostCall(params.get()))
}

func hipGraphHostNodeSetParams(_ *call, node *node, params in[hipHostNodeParams]) error {
	return node.replace(newHostCall(params.get()))
}

func hipGraphExecHostNodeSetParams(c *call, exec *executable, node *node, params in[hipHostNodeParams]) error {
	return exec.changing(c, node)(newHostCall(params.get()))
}

func hipGraphAddEventRecordNode(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	event hipEvent_t,
) error {
	return graph.adding(node, dependencies, numDependencies)(recordOf(event))
}

func hipGraphEventRecordNodeSetEvent(_ *call, node *node, event hipEvent_t) error {
	return node.replace(recordOf(event))
}

func hipGraphExecEventRecordNodeSetEvent(c *call, exec *executable, node *node, event hipEvent_t) error {
	return exec.changing(c, node)(recordOf(event))
}

func hipGraphAddEventWaitNode(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	event hipEvent_t,
) error {
	return graph.adding(node, dependencies, numDependencies)(waitFor(event))
}

func hipGraphEventWaitNodeSetEvent(_ *call, node *node, event hipEvent_t) error {
	return node.replace(waitFor(event))
}

func hipGraphExecEventWaitNodeSetEvent(c *call, exec *executable, node *node, event hipEvent_t) error {
	return exec.changing(c, node)(waitFor(event))
}

func hipGraphAddChildGraphNode(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	child hipGraph_t,
) error {
	return graph.adding(node, dependencies, numDependencies)(childOf(child))
}

func hipGraphExecChildGraphNodeSetParams(c *call, exec *executable, node *node, child hipGraph_t) error {
	return exec.changing(c, node)(childOf(child))
}

func hipGraphKernelNodeGetParams(_ *call, node *node, params out[hipKernelNodeParams]) error {
	return query(node, params, (*kernelLaunch).params)
}

func hipGraphMemcpyNodeGetParams(_ *call, node *node, params out[hipMemcpy3DParms]) error {
	return query(node, params, func(t *transfer) hipMemcpy3DParms { return t.params })
}

func hipGraphMemsetNodeGetParams(_ *call, node *node, params out[hipMemsetParams]) error {
	return query(node, params, (*fill).params)
}

func hipGraphHostNodeGetParams(_ *call, node *node, params out[hipHostNodeParams]) error {
	return query(node, params, func(op hostCall) hipHostNodeParams { return hipHostNodeParams(op) })
}

func hipGraphEventRecordNodeGetEvent(_ *call, node *node, event out[hipEvent_t]) error {
	return query(node, event, func(op eventRecord) hipEvent_t { return op.handle })
}

func hipGraphEventWaitNodeGetEvent(_ *call, node *node, event out[hipEvent_t]) error {
	return query(node, event, func(op eventWait) hipEvent_t { return op.handle })
}

func hipGraphChildGraphNodeGetGraph(_ *call, node *node, graph out[hipGraph_t]) error {
	return query(node, graph, childGraph.name)
}

func hipGraphKernelNodeSetAttribute(_ *call, node *node, attribute hipLaunchAttributeID, value in[hipLaunchAttributeValue]) error {
	if err := node.checkType(hipGraphNodeTypeKernel); err != nil {
		return err
	}
	defer node.applyAttributes()
	return node.attributes.set(attribute, value.target())
}

func hipGraphKernelNodeGetAttribute(_ *call, node *node, attribute hipLaunchAttributeID, value out[hipLaunchAttributeValue]) error {
	return cmp.Or(node.checkType(hipGraphNodeTypeKernel), node.attributes.get(attribute, value.target()))
}

func hipGraphKernelNodeCopyAttributes(_ *call, from, to *node) error {
	if err := cmp.Or(from.checkType(hipGraphNodeTypeKernel), to.checkType(hipGraphNodeTypeKernel)); err != nil {
		return err
	}
	to.attributes = from.attributes
	to.applyAttributes()
	return nil
}

//api:only
func hipDrvGraphAddMemcpyNode(_ *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	params in[HIP_MEMCPY3D], ctx hipCtx_t,
) error {
	return graph.adding(node, dependencies, numDependencies)(params.get().transfer())
}

//api:only
func hipDrvGraphAddMemsetNode(c *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	params in[hipMemsetParams], ctx hipCtx_t,
) error {
	return hipGraphAddMemsetNode(c, node, graph, dependencies, numDependencies, params)
}

// operation is for the types that need nothing but their parameters.
func (p *hipGraphNodeParams) operation(c *call) (operation, error) {
	switch u := &p.anonymous; p.type_ {
	case hipGraphNodeTypeKernel:
		return u.kernel().launch(c)
	case hipGraphNodeTypeMemcpy:
		return u.memcpy().copyParams.transfer()
	case hipGraphNodeTypeMemset:
		return u.memset().fill()
	case hipGraphNodeTypeHost:
		return newHostCall(*u.host())
	case hipGraphNodeTypeGraph:
		return childOf(u.graph().graph)
	case hipGraphNodeTypeWaitEvent:
		return waitFor(u.eventWait().event)
	case hipGraphNodeTypeEventRecord:
		return recordOf(u.eventRecord().event)
	}
	return nil, checkEnum(p.type_, hipGraphNodeTypeEmpty, hipGraphNodeTypeEmpty)
}

func hipGraphAddNode(c *call, node out[hipGraphNode_t], graph *graph, dependencies constPointer[hipGraphNode_t], numDependencies size_t,
	params out[hipGraphNodeParams],
) error {
	switch p := params.target(); p.type_ {
	case hipGraphNodeTypeMemAlloc:
		return addAlloc(c, graph.adding(node, dependencies, numDependencies), p.anonymous.alloc())
	case hipGraphNodeTypeMemFree:
		return hipGraphAddMemFreeNode(c, node, graph, dependencies, numDependencies, p.anonymous.free().dptr)
	}
	return graph.adding(node, dependencies, numDependencies)(params.target().operation(c))
}

func hipGraphNodeSetParams(c *call, node *node, params in[hipGraphNodeParams]) error {
	return node.replace(params.target().operation(c))
}

func hipGraphExecNodeSetParams(c *call, exec *executable, node *node, params in[hipGraphNodeParams]) error {
	return exec.changing(c, node)(params.target().operation(c))
}
