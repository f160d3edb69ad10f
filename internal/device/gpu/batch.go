package gpu

import (
	"errors"
	"sync"

	"github.com/heddle-cl/heddle/internal/device"
)

// batchState is the device's side of a batch. Making a graph takes longer than issuing its commands,
// so that waits for the batch's second run.
//
// A graph is sound for a batch whose commands are all the GPU's work, since a batch never changes and
// holds its memory. The scratch memory of one serves all its runs, since those never overlap.
type batchState struct {
	needsHost bool

	mu      sync.Mutex // queues may run one batch at the same time
	runs    uint64
	graph   Graph // nil while the commands are issued one by one
	scratch receipt
}

func (d *Device) adopt(b *device.Batch) {
	if b.Code != nil {
		return
	}
	s := new(batchState)
	for i := range b.Commands {
		command := &b.Commands[i]
		// A buffered copy reads its source as it is issued, which a graph would do only once.
		readsEarly := command.Op == device.OpCopy && routeOf(&command.Copy) != direct
		s.needsHost = s.needsHost || readsEarly || needsHost(command)
	}
	b.Code, b.Free = s, func() {
		if s.graph != nil {
			_ = s.graph.Destroy() // fails only on a lost GPU
		}
		s.scratch.release(d)
	}
}

func (e *executor) runBatch(b *device.Batch, r *receipt) error {
	s := b.Code.(*batchState)
	if s.needsHost {
		return e.startEach(b, r)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs++
	if s.runs == 2 {
		s.graph = e.device.graphOf(b, &s.scratch)
	}
	if s.graph == nil {
		return e.startEach(b, r)
	}
	return s.graph.Run(e.stream)
}

func (e *executor) startEach(b *device.Batch, r *receipt) error {
	for i := range b.Commands {
		if _, err := e.start(&b.Commands[i], r); err != nil {
			return err
		}
	}
	return nil
}

// graphOf returns nil if the driver cannot make a graph.
func (d *Device) graphOf(b *device.Batch, scratch *receipt) Graph {
	graph, err := d.context.NewGraph()
	if err != nil {
		return nil
	}
	// Commands that do not need the host use nothing of an executor but these.
	builder := &executor{device: d, work: graph, parameters: new(parameters)}
	if errors.Join(builder.startEach(b, scratch), graph.Instantiate()) != nil {
		_ = graph.Destroy() // the commands will meet the error again
		return nil
	}
	return graph
}
