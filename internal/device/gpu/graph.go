package gpu

import (
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/device"
	driver "github.com/heddle-cl/heddle/internal/device/gpu/cuda"
)

// graph is the device's side of a batch. Making a CUDA graph takes longer than issuing its
// commands, so that waits for the batch's second run.
type graph struct {
	needsHost bool
	runs      atomic.Uint64

	capture sync.Once
	handle  driver.Graph // 0 if the commands are issued one by one
	held    receipt
}

func (d *Device) adopt(b *device.Batch) {
	if b.Code != nil {
		return
	}
	g := new(graph)
	for i := range b.Commands {
		// A buffered copy reads its source as it is issued, which a graph would do only once.
		command := &b.Commands[i]
		g.needsHost = g.needsHost || d.needsHost(command) || command.Op == device.OpCopy && d.routeOf(&command.Copy) != direct
	}
	b.Code, b.Free = g, func() {
		if g.handle != 0 {
			_ = d.context.DestroyGraph(g.handle) // fails only on a lost GPU
		}
		g.held.release(d)
	}
}

func (e *executor) runBatch(b *device.Batch, r *receipt) error {
	g := b.Code.(*graph)
	if g.needsHost || g.runs.Add(1) == 1 {
		return e.replay(b, r)
	}
	g.capture.Do(func() { g.handle = e.device.capture(b, &g.held) })
	if g.handle == 0 {
		return e.replay(b, r)
	}
	return e.device.context.LaunchGraph(e.stream, g.handle)
}

func (e *executor) replay(b *device.Batch, r *receipt) error {
	for i := range b.Commands {
		if _, err := e.start(&b.Commands[i], r); err != nil {
			return err
		}
	}
	return nil
}

// capture returns 0 if the driver cannot make a graph. It uses a stream of its own, since other
// threads record marks in an executor's.
func (d *Device) capture(b *device.Batch, held *receipt) driver.Graph {
	stream, err := d.context.NewStream(0)
	if err != nil {
		return 0
	}
	recorder := &executor{device: d, parameters: new(parameters), stream: stream}
	defer recorder.Close()
	handle, _ := d.context.Capture(stream, func() error { return recorder.replay(b, held) })
	return handle
}
