package core_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu"
	"github.com/heddle-cl/heddle/internal/device/cpu/memory"
)

// remote is a device with memory of its own, as a GPU has. Its executors are
// goroutines, so the race detector sees any two commands that the core fails to order.
type remote struct {
	info       device.Info
	live       atomic.Int64 // allocations and executors
	movedBytes atomic.Uint64
	full       atomic.Bool
}

func newRemote(t *testing.T) *remote {
	r := &remote{info: device.Info{Type: device.GPU, Name: "remote", ComputeUnits: 1}}
	t.Cleanup(func() { eventually(t, "all of the device is freed", func() bool { return r.live.Load() == 0 }) })
	return r
}

func (r *remote) Info() *device.Info { return &r.info }

type remoteMemory struct {
	*memory.Block
	owner *remote
}

func (m remoteMemory) Free() {
	m.Block.Free()
	m.owner.live.Add(-1)
}

func (r *remote) Alloc(size uint64) (device.Memory, error) {
	if r.full.Load() {
		return nil, device.ErrOutOfMemory
	}
	return r.AllocHost(size)
}

func (r *remote) AllocHost(size uint64) (device.Memory, error) {
	block, err := memory.Alloc(size)
	if err != nil {
		return nil, err
	}
	r.live.Add(1)
	return remoteMemory{block, r}, nil
}

func (r *remote) Load(*build.Binary) (device.Program, error) { return nil, errors.ErrUnsupported }

func (r *remote) NewExecutor(device.ExecutorOptions) (device.Executor, error) {
	r.live.Add(1)
	e := &remoteExecutor{owner: r}
	e.changed.L = &e.mu
	return e, nil
}

type remoteExecutor struct {
	owner       *remote
	mu          sync.Mutex
	changed     sync.Cond
	last, ended device.Ticket
}

func (e *remoteExecutor) Submit(command *device.Command) (device.Ticket, error) {
	e.last++
	ticket := e.last
	go func() {
		e.Wait(ticket-1, device.Idle)
		for _, fence := range command.After {
			fence.Executor.Wait(fence.Ticket, device.Idle)
		}
		e.owner.run(command)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.ended = ticket
		e.changed.Broadcast()
	}()
	return ticket, nil
}

// run handles runs of bytes only.
func (r *remote) run(command *device.Command) {
	switch command.Op {
	case device.OpCopy:
		work := command.Copy
		copy(bytesAt(work.To.Address, work.Extent[0]), bytesAt(work.From.Address, work.Extent[0]))
		if work.To.Host != work.From.Host {
			r.movedBytes.Add(work.Extent[0])
		}
	case device.OpFill:
		to := bytesAt(command.Fill.To.Address, command.Fill.Extent[0])
		for i := range to {
			to[i] = command.Fill.Pattern[i%len(command.Fill.Pattern)]
		}
	case device.OpBatch:
		for i := range command.Batch.Commands {
			r.run(&command.Batch.Commands[i])
		}
	}
}

func (e *remoteExecutor) Ended() device.Ticket {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.ended
}

func (e *remoteExecutor) Wait(ticket device.Ticket, _ device.WaitMode) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for e.ended < ticket {
		e.changed.Wait()
	}
}

func (e *remoteExecutor) Retire(device.Ticket) device.Outcome { return device.Outcome{} }

func (e *remoteExecutor) Close() { e.owner.live.Add(-1) }

func pointerTo(address uint64) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func bytesAt(address, size uint64) []byte { return unsafe.Slice((*byte)(pointerTo(address)), size) }

// hostBytes returns zeroed memory outside the Go heap.
func hostBytes(t testing.TB, size uint64) []byte {
	block := must(memory.Alloc(size))
	t.Cleanup(block.Free)
	bytes := bytesAt(block.Address(), size)
	clear(bytes)
	return bytes
}

func inHost(bytes []byte) core.Place { return core.Place{Host: unsafe.Pointer(&bytes[0])} }

func cpuDevice() device.Device { return must(cpu.Open()) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
