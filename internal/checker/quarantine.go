package checker

import (
	"fmt"
	"sync"
)

// The bounds of the quarantine. It keeps the latest allocation whatever its size.
const (
	quarantineCount = 256
	quarantineBytes = 256 << 20
)

type freed struct {
	address, size uint64
	free          func()
}

var quarantine struct {
	sync.Mutex
	held  []freed
	bytes uint64
}

// Quarantine puts off freeing shared memory, so that a use after free finds no new allocation there.
func Quarantine(address, size uint64, free func()) {
	q := &quarantine
	q.Lock()
	defer q.Unlock()
	q.bytes += size
	for len(q.held) >= quarantineCount || len(q.held) > 0 && q.bytes > quarantineBytes {
		q.bytes -= q.held[0].size
		q.held[0].free()
		q.held = q.held[1:]
	}
	q.held = append(q.held, freed{address, size, free})
}

// Quarantined describes the shared memory that was freed lately.
func Quarantined() (objects []Object) {
	quarantine.Lock()
	defer quarantine.Unlock()
	for _, f := range quarantine.held {
		objects = append(objects, Object{Name: SharedName(f.address), Address: f.address, Size: f.size, State: Released})
	}
	return objects
}

// SharedName names shared memory that is no argument.
func SharedName(address uint64) string { return fmt.Sprintf("the shared memory at %#x", address) }
