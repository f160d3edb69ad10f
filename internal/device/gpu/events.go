package gpu

import (
	"errors"
	"math"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/settings"
)

// event is one of the driver's events, or none if its handle is 0.
type event struct {
	handle Event
	timed  bool
}

// eventPool reuses events, which take longer to make than to record.
type eventPool struct {
	context Context

	mu    sync.Mutex
	spare map[bool][]Event // by whether they are timed
}

// record returns an event at the present end of a stream.
func (p *eventPool) record(stream Stream, timed bool) (event, error) {
	e, err := p.take(timed)
	if err == nil {
		err = stream.Record(e.handle)
		if err != nil {
			p.put(e)
			return event{}, err
		}
	}
	return e, err
}

func (p *eventPool) take(timed bool) (event, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	spare := p.spare[timed]
	if len(spare) == 0 {
		handle, err := p.context.NewEvent(timed)
		return event{handle, timed}, err
	}
	p.spare[timed] = spare[:len(spare)-1]
	return event{spare[len(spare)-1], timed}, nil
}

func (p *eventPool) put(e event) {
	const mostSpare = 4096
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case e.handle == 0:
	case len(p.spare[e.timed]) >= mostSpare:
		_ = p.context.DestroyEvent(e.handle) // fails only on a lost GPU
	case p.spare == nil:
		p.spare = map[bool][]Event{e.timed: {e.handle}}
	default:
		p.spare[e.timed] = append(p.spare[e.timed], e.handle)
	}
}

// spinTimeFor returns how long a thread polls before it sleeps.
func spinTimeFor(throttle device.Level) time.Duration {
	switch mode := settings.GPUWait.Get(); {
	case mode == "spin":
		return math.MaxInt64 / 2
	case mode == "sleep" || throttle == device.Low:
		return 0
	case throttle == device.High:
		return 100 * time.Millisecond
	}
	return 2 * time.Millisecond
}

// await waits for an event. Each sleep is a fiftieth of the time waited so far, which bounds
// both the delay and the processor time.
func (d *Device) await(e event, spinTime time.Duration) error {
	const shortest, longest = 10 * time.Microsecond, 4 * time.Millisecond
	start := time.Now()
	done, err := d.context.Poll(e.handle, int64(spinTime))
	for !done && err == nil {
		// Go's own timers are no finer than a millisecond.
		pause := unix.NsecToTimespec(int64(min(max(time.Since(start)/50, shortest), longest)))
		_ = unix.Nanosleep(&pause, nil) // waking early does no harm
		done, err = d.context.Poll(e.handle, 0)
	}
	return err
}

// drain waits for all that is in a stream now. Unless the GPU is lost, that has ended even if it
// returns an error, so that the caller may free the memory that the work used.
func (d *Device) drain(stream Stream, spinTime time.Duration) error {
	e, err := d.events.record(stream, false)
	if err == nil {
		err = d.await(e, spinTime)
		d.events.put(e)
	}
	if err != nil && !errors.Is(err, ErrLost) {
		return stream.Synchronise()
	}
	return err
}
