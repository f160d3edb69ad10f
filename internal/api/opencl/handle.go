package opencl

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/cl"
)

// A handle is the address of a word that points to the dispatch table, since
// the loader reads that word. We never read it: the word's index in the arena,
// or among the stub's root handles, is the index of the slot that holds the object.
// So an invalid handle is refused without being dereferenced, and a released one
// stays readable for the loader.

const (
	slotsPerChunk = 4096
	maxHandles    = 1 << 25
)

type slotChunk [slotsPerChunk]atomic.Pointer[object]

// handles hands out slots in a ring that is at most half full. That needs no lock,
// and a released handle stays invalid for thousands of creations.
var handles struct {
	growing  sync.Mutex
	arena    []uintptr // guarded by growing
	base     atomic.Uintptr
	capacity atomic.Uint32 // a power of two; the chunks below it exist
	chunks   [maxHandles / slotsPerChunk]*slotChunk
	roots    []*object // fixed before their handles are given out

	_      [64]byte // what follows is written by every creation
	cursor atomic.Uint32
	live   atomic.Uint32
}

// object is embedded in everything that has a handle.
//
// The application's references and those of other objects are counted apart. The
// handle works while there is either, since a query may give it out again.
type object struct {
	handle uintptr
	counts atomic.Uint64 // applicationReference and internalReference units
	self   disposer
}

type disposer interface {
	// dispose gives up what the object holds, after its last reference.
	dispose()
	noun() string
}

const (
	applicationReference = 1
	internalReference    = 1 << 32
)

// publish gives the object a handle and one reference of the application. If that
// fails it disposes of the object.
func (o *object) publish(self disposer) error {
	o.self = self
	o.counts.Store(applicationReference)
	if live := handles.live.Add(1); live > handles.capacity.Load()/2 {
		if err := growHandles(live); err != nil {
			handles.live.Add(^uint32(0))
			self.dispose()
			return err
		}
	}
	for {
		index := handles.cursor.Add(1) & (handles.capacity.Load() - 1)
		o.handle = handles.base.Load() + uintptr(index)*wordSize
		if slotAt(index).CompareAndSwap(nil, o) {
			return nil
		}
	}
}

// publishRoot gives the object the stub's next handle, which is the same in a forked child.
func (o *object) publishRoot(self disposer, index int) {
	word := &view(host.rootHandles, int(host.rootCount))[index]
	*word = host.dispatchTable
	o.self, o.handle = self, uintptr(addressOf(word))
	o.counts.Store(applicationReference)
	handles.roots[index] = o
}

func slotOf(handle uintptr) uint32 { return uint32((handle - handles.base.Load()) / wordSize) }

func slotAt(index uint32) *atomic.Pointer[object] {
	return &handles.chunks[index/slotsPerChunk][index%slotsPerChunk]
}

func growHandles(live uint32) error {
	handles.growing.Lock()
	defer handles.growing.Unlock()
	if handles.arena == nil {
		arena, err := reserveWords(maxHandles)
		if err != nil {
			return fail(cl.OutOfHostMemory, "no address space for handles: %v", err)
		}
		handles.arena = arena
		handles.base.Store(uintptr(addressOf(&arena[0])))
	}
	old := handles.capacity.Load()
	if live <= old/2 {
		return nil
	}
	if old == maxHandles {
		return fail(cl.OutOfHostMemory, "the application holds %d objects, which is the limit", maxHandles/2)
	}
	capacity := max(2*old, slotsPerChunk)
	for i := old; i < capacity; i++ {
		if i%slotsPerChunk == 0 {
			handles.chunks[i/slotsPerChunk] = new(slotChunk)
		}
		handles.arena[i] = host.dispatchTable
	}
	handles.capacity.Store(capacity)
	return nil
}

// find returns the object of a handle, or nil.
func find(handle uintptr) *object {
	if handle%wordSize != 0 {
		return nil
	}
	if index := (handle - handles.base.Load()) / wordSize; index < uintptr(handles.capacity.Load()) {
		return slotAt(uint32(index)).Load()
	}
	if index := (handle - uintptr(addressOf(host.rootHandles))) / wordSize; index < uintptr(len(handles.roots)) {
		return handles.roots[index]
	}
	return nil
}

// lookup returns the object of a handle if it is a T, and else an error with the given code.
func lookup[T disposer](handle uintptr, invalid cl.Code) (T, error) {
	if o := find(handle); o != nil {
		if found, ok := o.self.(T); ok {
			return found, nil
		}
	}
	var none T
	err := fail(invalid, "expected a %s, got %s", none.noun(), describeHandle(handle))
	if isReleased(handle) {
		err = staleHandle{err}
	}
	return none, err
}

func isReleased(handle uintptr) bool {
	return find(handle) == nil && (handle-handles.base.Load())/wordSize < uintptr(handles.capacity.Load())
}

func describeHandle(handle uintptr) string {
	if o := find(handle); o != nil {
		return "a " + o.self.noun()
	}
	switch {
	case handle == 0:
		return "NULL"
	case isReleased(handle):
		return "an object that has been released"
	}
	return fmt.Sprintf("%#x, which is no object of this process", handle)
}

// references is the count that the application can query.
func (o *object) references() uint32 { return uint32(o.counts.Load()) }

func (o *object) retain() { o.counts.Add(applicationReference) }

// release drops a reference of the application. It fails with the given code if there is none.
func (o *object) release(invalid cl.Code) error {
	for {
		counts := o.counts.Load()
		if uint32(counts) == 0 {
			return staleHandle{fail(invalid, "the %s has been released as often as it was created and retained", o.self.noun())}
		}
		if o.counts.CompareAndSwap(counts, counts-applicationReference) {
			if counts == applicationReference {
				o.destroy()
			}
			return nil
		}
	}
}

// retainInternal keeps the object and its handle for another object. A field that is marked
// "held" has such a reference.
func (o *object) retainInternal() { o.counts.Add(internalReference) }

func (o *object) releaseInternal() {
	if o.counts.Add(^uint64(internalReference-1)) == 0 {
		o.destroy()
	}
}

func (o *object) destroy() {
	if slotAt(slotOf(o.handle)).CompareAndSwap(o, nil) {
		handles.live.Add(^uint32(0))
		o.self.dispose()
	}
}
