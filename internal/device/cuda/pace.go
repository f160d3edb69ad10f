package cuda

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/heddle-cl/heddle/internal/device"
)

const (
	// burstGap is the longest pause within a burst, and burstLength the launches that begin one.
	burstGap    = int64(8 * time.Microsecond)
	burstLength = 32
)

// pace notices a burst of launches. The driver takes longer over each than all the rest of the
// call, so another thread then does that part while the application goes on to the next.
type pace struct {
	maySpin bool
	// latest is when the last command had been submitted.
	latest atomic.Int64
	// streak is guarded by executor.mu.
	streak int
}

func (p *pace) note() { p.latest.Store(device.Now()) }

// bursting counts a command, and reports whether it belongs to a burst.
func (p *pace) bursting(command *device.Command) bool {
	if p.streak++; !p.maySpin || command.Op != device.OpLaunch || command.Awaited || device.Now()-p.latest.Load() > burstGap {
		p.streak = 0
	}
	return p.streak > burstLength
}

// awaitMore gives the next launch of a burst a moment to arrive, with the executor's lock released.
func (p *pace) awaitMore(mu *sync.Mutex) {
	if p.streak <= burstLength {
		return
	}
	seen := p.latest.Load()
	mu.Unlock()
	defer mu.Lock()
	for waiting := true; waiting; {
		waiting = p.latest.Load() == seen && device.Now()-seen < burstGap
	}
}
