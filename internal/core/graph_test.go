package core_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

var graphSeeds = flag.Uint64("graph-seeds", 60, "number of random command graphs")

const (
	regionBytes      = 256
	regionsPerBuffer = 3
	buffersPerHost   = 2
	hostThreads      = 3
	stepsPerHost     = 150
)

var errPlanned = errors.New("planned failure")

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(100 * time.Microsecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// TestRandomGraphs has several threads enqueue on shared queues of several devices.
// Each thread orders the commands on each region of its buffers by events, so
// running them one by one on plain slices gives the only right result.
func TestRandomGraphs(t *testing.T) {
	for seed := range *graphSeeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { runGraph(t, seed) })
	}
}

func runGraph(t *testing.T, seed uint64) {
	root := cpuDevice()
	part := root.(device.Divisible).Part([]int{0})
	devices := [][]device.Device{
		{root}, {root, part}, {newRemote(t)}, {root, newRemote(t)}, {newRemote(t), part, newRemote(t)},
	}[seed%5]
	context := must(core.NewContext(devices, nil))
	var ended atomic.Bool
	context.OnDestroy(func() { ended.Store(true) })
	var queues []*core.Queue
	for _, d := range devices {
		queues = append(queues, must(context.NewQueue(d, core.QueueOptions{Profiling: true})),
			must(context.NewQueue(d, core.QueueOptions{OutOfOrder: true})))
	}
	var hosts sync.WaitGroup
	for i := range uint64(hostThreads) {
		h := &host{t: t, random: rand.New(rand.NewPCG(seed, i)), context: context, queues: queues}
		h.scratch = hostBytes(t, 2*stepsPerHost*regionBytes)
		hosts.Go(h.run)
	}
	hosts.Wait()
	context.Release()
	for _, q := range queues {
		q.Release()
	}
	eventually(t, "the context ends", ended.Load)
}

// region is a part of a buffer, with its content in the model.
type region struct {
	buffer, view *core.Mem
	offset       uint64
	content      []byte
	last         *node // the last command on it
}

// node is an event, with its fate in the model.
type node struct {
	event *core.Event
	fails bool
	after []*node
	check func() // runs once it has succeeded
	calls atomic.Int32
}

type host struct {
	t       *testing.T
	random  *rand.Rand
	context *core.Context
	queues  []*core.Queue
	scratch []byte

	regions []*region
	nodes   []*node
	pending []*node // user events
}

func (h *host) run() {
	for range buffersPerHost {
		content := h.randomBytes(regionBytes * regionsPerBuffer)
		buffer := must(h.context.NewBuffer(core.BufferOptions{Size: uint64(len(content)), Copy: unsafe.Pointer(&content[0])}))
		for offset := uint64(0); offset < buffer.Size(); offset += regionBytes {
			view := must(buffer.NewSubBuffer(offset, regionBytes, false))
			h.regions = append(h.regions, &region{buffer: buffer, view: view, offset: offset, content: slices.Clone(content[offset:][:regionBytes])})
		}
		buffer.Release()
	}
	for range stepsPerHost {
		h.step()
	}
	h.settle()
	for _, r := range h.regions {
		h.read(h.queue(), r)
		r.view.Release()
	}
	h.settle()
}

func (h *host) randomBytes(size uint64) []byte {
	taken := h.scratch[:size]
	h.scratch = h.scratch[size:]
	for i := range taken {
		taken[i] = byte(h.random.Uint32())
	}
	return taken
}

func (h *host) queue() *core.Queue { return h.queues[h.random.IntN(len(h.queues))] }

func (h *host) place(r *region, start uint64) core.Place {
	if h.random.IntN(2) == 0 {
		return core.Place{Mem: r.view, Offset: start}
	}
	return core.Place{Mem: r.buffer, Offset: r.offset + start}
}

func (h *host) step() {
	q, order := h.queue(), h.random.Perm(len(h.regions))
	a, b := h.regions[order[0]], h.regions[order[1]]
	start := h.random.Uint64N(regionBytes)
	size := 1 + h.random.Uint64N(regionBytes-start)
	extent, target, source := core.Linear(size), a.content[start:][:size], b.content[start:][:size]
	switch h.random.IntN(14) {
	case 0, 1:
		data := h.randomBytes(size)
		h.enqueue(must(q.Copy(h.place(a, start), inHost(data), extent)), func() { copy(target, data) }, a)
	case 2, 3:
		h.enqueue(must(q.Copy(h.place(a, start), h.place(b, start), extent)), func() { copy(target, source) }, a, b)
	case 4:
		pattern := h.randomBytes(1)
		h.enqueue(must(q.Fill(h.place(a, start), extent, pattern)), func() { copy(target, bytes.Repeat(pattern, int(size))) }, a)
	case 5, 6:
		h.read(q, a)
	case 7:
		var pointers []unsafe.Pointer
		command, pointers, err := q.CallWith([]*core.Mem{a.view}, func() error {
			slices.Reverse(unsafe.Slice((*byte)(pointers[0]), regionBytes))
			return nil
		})
		h.enqueue(must(command, err), func() { slices.Reverse(a.content) }, a)
	case 8:
		h.enqueue(must(q.Migrate([]*core.Mem{a.view, b.view}, size%2 == 0, false)), func() {}, a, b)
	case 9: // through a buffer and a queue that are released at once
		own, temporary := must(h.context.NewQueue(q.Device(), core.QueueOptions{})), must(h.context.NewBuffer(core.BufferOptions{Size: size}))
		h.enqueue(must(own.Copy(core.Place{Mem: temporary}, h.place(b, start), extent)), func() {}, b)
		h.enqueue(must(q.Copy(h.place(a, start), core.Place{Mem: temporary}, extent)), func() { copy(target, source) }, a, b)
		temporary.Release()
		own.Release()
	case 10:
		recording, pattern := q.NewCommandBuffer(), h.randomBytes(1)
		must(recording.Add(must(q.Copy(h.place(a, start), h.place(b, start), extent))))
		must(recording.Add(must(q.Fill(h.place(b, start), extent, pattern))))
		h.enqueue(must(q.Replay(recording)), func() {
			copy(target, source)
			copy(source, bytes.Repeat(pattern, int(size)))
		}, a, b)
		recording.Release()
	case 11:
		h.enqueue([]func() *core.Command{q.Marker, q.Barrier}[size%2](), func() {}, a)
	case 12:
		if len(h.pending) > 0 {
			h.resolve(h.random.IntN(len(h.pending)))
		}
	case 13:
		h.settle()
		h.editMapped(q, a, start, size)
	}
}

func (h *host) read(q *core.Queue, r *region) {
	got, want := h.randomBytes(regionBytes), slices.Clone(r.content)
	h.enqueue(must(q.Copy(inHost(got), h.place(r, 0), core.Linear(regionBytes))), func() {}, r).check = func() {
		if !bytes.Equal(got, want) {
			h.t.Errorf("read\n%x, want\n%x", got, want)
		}
	}
}

func (h *host) editMapped(q *core.Queue, r *region, start, size uint64) {
	command, pointer, err := q.Map(r.view, start, size, core.MapReadWrite)
	must(must(command, err).Enqueue(core.Submission{Blocking: true}))
	mapped := unsafe.Slice((*byte)(pointer), size)
	if !bytes.Equal(mapped, r.content[start:][:size]) {
		h.t.Errorf("mapped\n%x, want\n%x", mapped, r.content[start:][:size])
	}
	mapped[0]++
	r.content[start]++
	r.last = &node{event: must(must(q.Unmap(r.view, pointer)).Enqueue(core.Submission{Event: true}))}
	h.nodes = append(h.nodes, r.last) // the next mapping has no wait list, so settle must wait for this
}

// enqueue orders a command after the last on its regions, and applies it to the
// model unless it is bound to fail.
func (h *host) enqueue(command *core.Command, apply func(), regions ...*region) *node {
	n := &node{}
	for _, r := range regions {
		if r.last != nil {
			n.after = append(n.after, r.last)
		}
		r.last = n
	}
	if h.random.IntN(8) == 0 {
		gate := &node{event: h.context.NewUserEvent(), fails: h.random.IntN(4) == 0}
		h.pending, n.after = append(h.pending, gate), append(n.after, gate)
	}
	how := core.Submission{Event: true}
	for _, before := range n.after {
		how.After, n.fails = append(how.After, before.event), n.fails || before.fails
	}
	n.event = must(command.Enqueue(how))
	if !n.fails {
		apply()
	}
	if h.random.IntN(4) == 0 {
		n.calls.Store(-1)
		n.event.OnStatus(core.Complete, func(cause error) {
			if n.calls.Add(1) != 0 || (cause != nil) != n.fails {
				h.t.Errorf("a callback ran again, or with %v where failure is %v", cause, n.fails)
			}
		})
	}
	h.nodes = append(h.nodes, n)
	return n
}

func (h *host) resolve(index int) {
	gate := h.pending[index]
	h.pending = slices.Delete(h.pending, index, index+1)
	var cause error
	if gate.fails {
		cause = errPlanned
	}
	if err := gate.event.Resolve(cause); err != nil {
		h.t.Error(err)
	}
}

// settle waits for all of the thread's commands, and compares them with the model.
func (h *host) settle() {
	for len(h.pending) > 0 {
		h.resolve(h.random.IntN(len(h.pending)))
	}
	if h.random.IntN(2) == 0 {
		if err := h.queue().Finish(); err != nil {
			h.t.Error(err)
		}
	}
	for _, i := range h.random.Perm(len(h.nodes)) {
		n := h.nodes[i]
		if err := n.event.Wait(); (err != nil) != n.fails {
			h.t.Errorf("a command ended with %v where failure is %v", err, n.fails)
		} else if err == nil && n.check != nil {
			n.check()
		}
		for _, before := range n.after {
			if status, _ := before.event.Status(); status > core.Complete {
				h.t.Errorf("a command ended before one that it waited for, whose status is %d", status)
			}
		}
		for n.calls.Load() < 0 {
			time.Sleep(50 * time.Microsecond)
		}
	}
	h.nodes = nil
	for _, r := range h.regions {
		if r.last != nil && r.last.fails {
			r.last = nil
		}
	}
}
