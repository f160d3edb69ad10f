package gpu

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"github.com/heddle-cl/heddle/internal/device"
)

const (
	// Up to largestUnshared, the issuing thread copies alone in the time that waking helpers would take.
	largestUnshared             = 2 << 20
	smallestPiece, largestPiece = 256 << 10, 4<<20 - slabPadding
	// mostStagers is enough threads to fill the bus.
	mostStagers = 12
	// spareBlocks are on the bus while every thread is copying another.
	spareBlocks = 4
)

// otherCores is read before package timeslice raises the limit above the number of cores.
var otherCores = uint64(runtime.GOMAXPROCS(0) - 1)

// A transfer moves pageable memory in pieces. Each has two legs, one on the host and one on the bus,
// with a block of pinned memory between them.
//
// Helpers do the first kind, and the issuing thread drives the bus. It does not sleep, and no other thread
// calls the driver, so its caches still hold what its next launch needs. That launch is three times as quick.
type transfer struct {
	*executor
	pieces
	next, helpers uint64
	idle          []block
	// Helpers take pieces from toCopy and put them in copied. copying counts those in between.
	toCopy, copied chan piece
	copying        int
	onBus          []piece
	// The issuing thread polls so long for helpers, and for the bus.
	patience, busPatience time.Duration
	err                   error
}

type piece struct {
	device.Copy
	through block
	// arrival is the event behind the piece on the bus.
	arrival event
	err     error
}

// legs returns the two parts of a piece's way.
func (p piece) legs() (onHost, onBus device.Copy) {
	between := packed(p.through.address, p.Extent)
	first, second := device.Copy{To: between, From: p.From, Extent: p.Extent}, device.Copy{To: p.To, From: between, Extent: p.Extent}
	if p.From.Host {
		return first, second
	}
	return second, first
}

func (p piece) copiedOnHost() piece {
	onHost, _ := p.legs()
	p.err = copyOnHost(onHost)
	return p
}

func (e *executor) takeStaging(size uint64) (block, error) {
	through, err := e.device.pinned.take(size)
	if err != nil {
		err = fmt.Errorf("no pinned memory for a transfer: %w", err)
	}
	return through, err
}

// stage does a flattened copy to its end.
func (e *executor) stage(c device.Copy) error {
	t := transfer{executor: e, pieces: cut(c, smallestPiece), busPatience: e.spinTime}
	if volume(c.Extent) > largestUnshared {
		// Not much pinned memory is held while earlier commands run.
		if err := e.device.drain(e.stream, e.spinTime); err != nil {
			return err
		}
		t.helpers, t.busPatience = min(max(otherCores, 2), mostStagers), max(e.spinTime, time.Millisecond)
		t.pieces = cut(c, min(max(volume(c.Extent)/(2*t.helpers), smallestPiece), largestPiece))
		if otherCores >= t.helpers {
			t.patience = e.spinTime
		}
	}
	for range min(t.helpers+spareBlocks, volume(t.count)) {
		through, err := e.takeStaging(volume(t.size))
		if err != nil && len(t.idle) == 0 {
			return err
		} else if err != nil {
			break // fewer blocks serve too
		}
		defer through.Free()
		t.idle = append(t.idle, through)
	}
	toCopy, copied := make(chan piece, len(t.idle)), make(chan piece, len(t.idle))
	defer close(toCopy)
	for range min(int(t.helpers), len(t.idle)) {
		inBackground(func() {
			for p := range toCopy {
				copied <- p.copiedOnHost()
			}
		})
	}
	t.toCopy, t.copied = toCopy, copied
	return t.run()
}

// run returns when no block is in use, even after an error.
func (t *transfer) run() error {
	for lastProgress := device.Now(); ; {
		for ; t.err == nil && t.next < volume(t.count) && len(t.idle) > 0; t.next++ {
			p := piece{Copy: t.at(t.next), through: t.idle[len(t.idle)-1]}
			t.idle = t.idle[:len(t.idle)-1]
			if p.From.Host {
				t.startOnHost(p)
			} else {
				t.startOnBus(p)
			}
		}
		switch {
		case t.copying == 0 && len(t.onBus) == 0:
			if t.err != nil {
				return cmp.Or(t.device.drain(t.stream, t.spinTime), t.err)
			}
			return nil
		case len(t.copied) > 0:
			t.endOnHost(<-t.copied)
		case len(t.onBus) > 0 && t.tryEndOnBus():
		case t.helpers == 0:
			t.endOnHost((<-t.toCopy).copiedOnHost())
		case device.Now()-lastProgress < int64(t.patience):
			continue
		default:
			t.endOnHost(<-t.copied)
		}
		lastProgress = device.Now()
	}
}

func (t *transfer) startOnHost(p piece) {
	t.copying++
	t.toCopy <- p
}

func (t *transfer) endOnHost(p piece) {
	t.copying--
	if t.err = cmp.Or(t.err, p.err); t.err == nil && p.From.Host {
		t.startOnBus(p)
	} else {
		t.idle = append(t.idle, p.through)
	}
}

func (t *transfer) startOnBus(p piece) {
	_, onBus := p.legs()
	if t.err = t.copyOnGPU(onBus); t.err == nil {
		p.arrival, t.err = t.device.events.record(t.stream, false)
	}
	if t.err == nil {
		t.onBus = append(t.onBus, p)
	}
}

// tryEndOnBus reports whether the oldest piece has arrived. It waits for that if the host has nothing to copy.
func (t *transfer) tryEndOnBus() bool {
	p := t.onBus[0]
	arrived, err := t.device.context.Poll(p.arrival.handle, 0)
	if !arrived && err == nil {
		if t.copying > 0 {
			return false
		}
		err = t.device.await(p.arrival, t.busPatience)
	}
	t.device.events.put(p.arrival)
	t.onBus = t.onBus[1:]
	if t.err = cmp.Or(t.err, err); t.err == nil && !p.From.Host {
		t.startOnHost(p)
	} else {
		t.idle = append(t.idle, p.through)
	}
	return true
}
