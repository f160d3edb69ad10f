package hip

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/core"
)

// An executable is a private clone of a graph. It runs the nodes one after another, in the stream of the launch.
type executable struct {
	flags uint64

	mu    sync.Mutex
	graph *graph
	// twins maps the nodes that the application knows to those of graph.
	twins map[*node]*node
	// ops is graph in order. It is nil after a change.
	ops []operation
	// steps is ops with runs of device work recorded, for one device.
	steps      []operation
	recordedOn *context
	launches   int // since the last change
	lastQueue  *core.Queue
}

var executables = newTable[hipGraphExec_t, executable]("exec")

func (h hipGraphExec_t) resolve(*call) (*executable, error) {
	return executables.find(h, hipErrorInvalidValue)
}

// A batch is device work that goes to a queue as one command, and to a GPU as one of its own graphs.
type batch struct {
	*core.CommandBuffer
	context *context
}

func (b batch) runsOn(*stream) *context { return b.context }

func (b batch) submit(s *stream) error { return s.start(b) }

func (b batch) command(q *core.Queue) (*core.Command, error) { return q.Replay(b.CommandBuffer) }

// The methods below need mu.

func (e *executable) findTwins(g *graph) {
	for _, n := range g.nodes {
		e.twins[n.original] = n
		if child, ok := n.op.(childGraph); ok {
			e.findTwins(child.graph)
		}
	}
}

func (e *executable) dropSteps() {
	for _, step := range e.steps {
		if b, ok := step.(batch); ok {
			b.Release()
		}
	}
	e.steps, e.recordedOn = nil, nil
}

func (e *executable) changed() {
	e.dropSteps()
	e.ops, e.launches = nil, 0
}

// afterLaunches calls f once those made so far have ended.
func (e *executable) afterLaunches(f func()) {
	if e.lastQueue == nil {
		f()
	} else {
		after(e.lastQueue.Last(), f)
	}
}

func (e *executable) record(s *stream) error {
	e.dropSteps()
	var open *core.CommandBuffer
	for _, op := range e.ops {
		work, ok := op.(deviceWork)
		if !ok || work.runsOn(s) != s.context || isStaged(work) {
			e.steps, open = append(e.steps, op), nil
			continue
		}
		if open == nil {
			open = s.queue.NewCommandBuffer()
			e.steps = append(e.steps, batch{open, s.context})
		}
		c, err := work.command(s.queue)
		if err == nil {
			_, err = open.Add(c)
		}
		if err != nil {
			e.dropSteps()
			return err
		}
	}
	e.recordedOn = s.context
	return nil
}

// plan returns what to submit. Recording pays only for a graph that runs again unchanged. It is repeated
// twice, since better code for its kernels may have come meanwhile.
func (e *executable) plan(s *stream) (ops []operation, err error) {
	if e.ops == nil {
		if e.ops, err = e.graph.flatten(nil); err != nil {
			return nil, err
		}
	}
	if e.launches++; e.launches == 3 || e.launches == 64 || e.launches == 4096 {
		err = e.record(s)
	}
	if e.recordedOn == s.context {
		return e.steps, nil
	}
	return e.ops, err
}

func (e *executable) launch(c *call, s *stream) error {
	ops, err := e.plan(s)
	if err != nil {
		return err
	}
	if e.lastQueue != nil && e.lastQueue != s.queue { // Launches of one executable never overlap.
		if _, err := s.mark(e.lastQueue.Last(), core.Submission{}); err != nil {
			return err
		}
	}
	e.lastQueue = s.queue
	for i := 0; c.traced && i < len(e.ops); i++ {
		if launch, ok := e.ops[i].(*kernelLaunch); ok {
			traceLaunch(launch.description, &launch.geometry, launch.args)
		}
	}
	for _, op := range ops {
		if alloc, ok := op.(graphAlloc); ok && e.flags&uint64(hipGraphInstantiateFlagAutoFreeOnLaunch) != 0 {
			alloc.drop(nil)
		}
		if err := op.submit(s); err != nil {
			return err
		}
	}
	return nil
}

//api:also cuGraphLaunch
func hipGraphLaunch(c *call, exec *executable, stream *stream) error {
	exec.mu.Lock()
	defer exec.mu.Unlock()
	if captured, err := stream.tryCapture(childGraph{exec.graph}); captured {
		return err
	}
	return exec.launch(c, stream)
}

// hipGraphUpload loads the kernels' modules, which is all that a first launch would do more than others.
func hipGraphUpload(_ *call, exec *executable, stream *stream) error {
	exec.mu.Lock()
	defer exec.mu.Unlock()
	ops, err := exec.graph.flatten(nil)
	for _, op := range ops {
		if launch, ok := op.(*kernelLaunch); ok && err == nil {
			_, err = launch.on(launch.context)
		}
	}
	return err
}

//api:also cuGraphInstantiate cuGraphInstantiateWithFlags
//api:defaults 0
func hipGraphInstantiateWithFlags(_ *call, exec out[hipGraphExec_t], graph *graph, flags uint64) error {
	_, err := graph.flatten(nil)
	if err := cmp.Or(err, checkFlags(flags, uint64(hipGraphInstantiateFlagAutoFreeOnLaunch|hipGraphInstantiateFlagUseNodePriority))); err != nil {
		return err
	}
	if _, err := graph.executable.resolve(nil); err == nil && graph.hasMemoryNodes() {
		return fail(hipErrorNotSupported, "a graph that allocates or frees can have only one executable at a time")
	}
	e := &executable{flags: flags, graph: graph.clone(), twins: map[*node]*node{}}
	e.findTwins(e.graph)
	exec.set(executables.add(e))
	if graph.hasMemoryNodes() {
		graph.executable = exec.get()
	}
	return nil
}

func hipGraphInstantiate(c *call, exec out[hipGraphExec_t], graph *graph, errorNode pointer[hipGraphNode_t], log pointer[char], logBytes size_t) error {
	err := hipGraphInstantiateWithFlags(c, exec, graph, 0)
	if err != nil && log != 0 {
		errorNode.set(0)
		putText(log.list(logBytes), err.Error())
	}
	return err
}

func hipGraphInstantiateWithParams(c *call, exec out[hipGraphExec_t], graph *graph, params out[hipGraphInstantiateParams]) error {
	p := params.target()
	p.errNode_out, p.result_out = 0, hipGraphInstantiateError
	err := hipGraphInstantiateWithFlags(c, exec, graph, p.flags&^uint64(hipGraphInstantiateFlagUpload))
	if err == nil {
		p.result_out = hipGraphInstantiateSuccess
	}
	return err
}

func hipGraphExecGetFlags(_ *call, exec *executable, flags out[uint64]) error {
	return flags.give(exec.flags)
}

//api:also cuGraphExecDestroy
func hipGraphExecDestroy(_ *call, exec hipGraphExec_t) error {
	e, err := executables.take(exec, hipErrorInvalidValue)
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.changed()
	e.afterLaunches(e.graph.destroy)
	return nil
}

func (e *executable) twinOf(n *node) (*node, error) {
	if e.twins[n] == nil {
		return nil, invalid("%s was not in the graph when that was instantiated", handleName(uintptr(n.handle)))
	}
	return e.twins[n], nil
}

// compare says whether an executable's operation can become another.
func compare(old, next operation) hipGraphExecUpdateResult {
	if typeOf(old) != typeOf(next) {
		return hipGraphExecUpdateErrorNodeTypeChanged
	}
	same := true
	switch old := old.(type) {
	case *kernelLaunch:
		if old.context != next.(*kernelLaunch).context {
			return hipGraphExecUpdateErrorUnsupportedFunctionChange
		}
	case childGraph:
		result, _ := compareGraphs(old.graph, next.(childGraph).graph)
		return result
	case *transfer:
		next := next.(*transfer)
		same = home(old.target) == home(next.target) && home(old.source) == home(next.source)
	case *fill:
		next := next.(*fill)
		same = home(old.target) == home(next.target) && (old.extent == next.extent || old.extent[1] == 1 && next.extent[1] == 1)
	}
	if !same {
		return hipGraphExecUpdateErrorParametersChanged
	}
	return hipGraphExecUpdateSuccess
}

// home is nil for any host memory.
func home(a *allocation) *context {
	if isDeviceMemory(a) {
		return a.context
	}
	return nil
}

// compareGraphs pairs nodes in the order of their making. It also returns the node of next that is at fault, if one is.
func compareGraphs(old, next *graph) (hipGraphExecUpdateResult, *node) {
	if len(old.nodes) != len(next.nodes) {
		return hipGraphExecUpdateErrorTopologyChanged, nil
	}
	pairs := make(map[*node]*node, len(old.nodes))
	for i, n := range old.nodes {
		pairs[n] = next.nodes[i]
	}
	for _, n := range old.nodes {
		pair := pairs[n]
		if result := compare(n.op, pair.op); result != hipGraphExecUpdateSuccess {
			return result, pair
		}
		if len(n.dependencies) != len(pair.dependencies) ||
			slices.ContainsFunc(n.dependencies, func(d *node) bool { return !slices.Contains(pair.dependencies, pairs[d]) }) {
			return hipGraphExecUpdateErrorTopologyChanged, pair
		}
	}
	return hipGraphExecUpdateSuccess, nil
}

// update gives a node an operation that compare has accepted. It needs mu.
func (e *executable) update(n *node, op operation) {
	child, ok := n.op.(childGraph)
	if !ok {
		if memory, ok := n.op.(counted); ok {
			memory.retain()
			e.afterLaunches(memory.release)
		}
		n.set(op)
		return
	}
	next := op.(childGraph)
	for i, inner := range child.nodes {
		inner.attributes = next.nodes[i].attributes
		e.update(inner, next.nodes[i].op)
	}
	old := child.objects
	child.objects = maps.Clone(next.objects)
	for object, count := range child.objects {
		object.refs.Add(int64(count))
	}
	for object, count := range old {
		e.afterLaunches(func() { object.release(count) })
	}
}

func (e *executable) changing(c *call, n *node) destination {
	return func(op operation, opErr error) error {
		e.mu.Lock()
		defer e.mu.Unlock()
		twin, err := e.twinOf(n)
		if err := cmp.Or(opErr, err); err != nil {
			return err
		}
		if result := compare(twin.op, op); result != hipGraphExecUpdateSuccess {
			name, _ := nameOf(result, dialectHIP)
			return invalid("the node cannot be changed in this way: %s", name)
		}
		if t, ok := op.(*transfer); ok && c.dialect == dialectHIP && t.params.kind != twin.op.(*transfer).params.kind {
			return invalid("a copy cannot change its kind")
		}
		e.update(twin, op)
		e.changed()
		return nil
	}
}

func hipGraphExecUpdate(c *call, exec *executable, graph *graph, errorNode out[hipGraphNode_t], result out[hipGraphExecUpdateResult]) error {
	exec.mu.Lock()
	defer exec.mu.Unlock()
	outcome, at := compareGraphs(exec.graph, graph)
	result.set(outcome)
	if errorNode.set(0); at != nil {
		errorNode.set(at.name())
	}
	if outcome != hipGraphExecUpdateSuccess {
		name, _ := nameOf(outcome, c.dialect)
		return fail(hipErrorGraphExecUpdateFailure, "%s", name)
	}
	exec.update(&node{op: childGraph{exec.graph}}, childGraph{graph})
	exec.changed()
	return nil
}

// switchable returns the twin of a node that can be disabled. It needs mu.
func (e *executable) switchable(n *node) (*node, error) {
	if _, ok := n.op.(deviceWork); !ok {
		return nil, invalid("only kernels, copies and fills can be disabled")
	}
	return e.twinOf(n)
}

func hipGraphNodeSetEnabled(_ *call, exec *executable, node *node, enabled uint32) error {
	exec.mu.Lock()
	defer exec.mu.Unlock()
	twin, err := exec.switchable(node)
	if err == nil {
		twin.disabled = enabled == 0
		exec.changed()
	}
	return err
}

func hipGraphNodeGetEnabled(_ *call, exec *executable, node *node, enabled out[uint32]) error {
	exec.mu.Lock()
	defer exec.mu.Unlock()
	twin, err := exec.switchable(node)
	if err != nil {
		return err
	}
	return enabled.give(truth[uint32](!twin.disabled))
}
