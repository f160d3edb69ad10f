package hip

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/checker"
	"github.com/heddle-cl/heddle/internal/core"
)

// A pool serves stream-ordered memory. Memory is allocated at once, and a freed block is used again by the
// stream that freed it, or by any once that stream has come that far.
type pool struct {
	context *context
	handle  hipMemPool_t
	maxSize uint64

	mu        sync.Mutex
	idle      []idleBlock // oldest first
	threshold uint64
	// forbidden has the policies of reuse that are off, by their attributes.
	forbidden [hipMemPoolReuseAllowInternalDependencies + 1]bool
	peers     []*context
	closed    bool
	usage
}

type idleBlock struct {
	*allocation
	stream *stream
	freed  *core.Event // nil if no work can be using it
}

// usage counts bytes now, and at most.
type usage struct{ used, mostUsed, reserved, mostReserved uint64 }

func (u *usage) note() {
	u.mostUsed, u.mostReserved = max(u.mostUsed, u.used), max(u.mostReserved, u.reserved)
}

var (
	pools = newTable[hipMemPool_t, pool]("pool")
	// overfull holds the pools that have more than their thresholds.
	overfull struct {
		any   atomic.Bool
		mu    sync.Mutex
		pools []*pool
	}
)

func (h hipMemPool_t) resolve(*call) (*pool, error) { return pools.find(h, hipErrorInvalidValue) }

func (x *context) newPool(maxSize uint64) *pool {
	p := &pool{context: x, maxSize: maxSize}
	pools.handleOf(p, &p.handle)
	return p
}

func (x *context) pools() (byDefault, current *pool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.defaultPool == nil {
		x.defaultPool = x.newPool(0)
	}
	return x.defaultPool, cmp.Or(x.ownPool, x.defaultPool)
}

func (b *idleBlock) isFree() bool {
	if b.freed != nil && b.freed.Ended() {
		b.freed = nil
	}
	return b.freed == nil
}

func (p *pool) take(size uint64, s *stream) (*allocation, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := len(p.idle) - 1; i >= 0 && !checker.On(); i-- {
		b := &p.idle[i]
		if b.capacity >= size && b.capacity-size <= size/4 && (b.stream == s || !p.forbidden[hipMemPoolReuseAllowOpportunistic] && b.isFree() || b.freed == nil) {
			a := b.allocation
			p.idle = slices.Delete(p.idle, i, i+1)
			a.size, p.used = size, p.used+size
			a.live.Store(true)
			p.note()
			return a, nil
		}
	}
	if p.maxSize != 0 && size > p.maxSize-min(p.used, p.maxSize) {
		return nil, fail(hipErrorOutOfMemory, "the pool is limited to %d bytes", p.maxSize)
	}
	a, err := p.context.allocate(deviceMemory, size, 0)
	if err != nil && len(p.idle) > 0 && size <= p.context.info.GlobalBytes {
		for _, b := range p.idle {
			if b.freed != nil {
				_ = b.freed.Wait() // The next synchronisation reports a fault.
			}
		}
		p.trim(0)
		a, err = p.context.allocate(deviceMemory, size, 0)
	}
	if err != nil {
		return nil, err
	}
	a.pool, p.used, p.reserved = p, p.used+size, p.reserved+size
	p.note()
	return a, nil
}

// put takes a block back, which a stream's work may use until an event.
func (p *pool) put(a *allocation, s *stream, freed *core.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.used -= a.size
	if p.closed {
		after(freed, a.free)
		return
	}
	p.idle = append(p.idle, idleBlock{a, s, freed})
	if freed == nil {
		p.trim(p.threshold)
	}
	p.watch()
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.idle {
		after(b.freed, b.free)
	}
	p.idle, p.closed = nil, true
}

// trimPools is what every synchronisation does.
func trimPools() {
	if !overfull.any.Load() {
		return
	}
	overfull.mu.Lock()
	list := overfull.pools
	overfull.pools = nil
	overfull.any.Store(false)
	overfull.mu.Unlock()
	for _, p := range list {
		p.mu.Lock()
		p.trim(p.threshold)
		p.watch()
		p.mu.Unlock()
	}
}

// The two methods below need mu.

func (p *pool) trim(keep uint64) {
	p.idle = slices.DeleteFunc(p.idle, func(b idleBlock) bool {
		if p.reserved <= keep || !b.isFree() {
			return false
		}
		p.reserved -= b.capacity
		b.free()
		return true
	})
}

func (p *pool) watch() {
	if len(p.idle) > 0 && p.reserved > p.threshold {
		overfull.mu.Lock()
		defer overfull.mu.Unlock()
		overfull.pools = append(without(overfull.pools, p), p)
		overfull.any.Store(true)
	}
}

//api:also cuMemAllocAsync
func hipMallocAsync(c *call, ptr out[hipDeviceptr_t], size size_t, stream *stream) error {
	_, current := stream.context.pools()
	return hipMallocFromPoolAsync(c, ptr, size, current, stream)
}

func hipMallocFromPoolAsync(_ *call, ptr out[address], size size_t, pool *pool, stream *stream) error {
	if ptr.set(0); size == 0 {
		return nil
	}
	if stream.capture.Load() != nil {
		op, err := newGraphAlloc(pool.context, size)
		if err != nil {
			return err
		}
		defer op.release()
		ptr.set(op.address)
		return stream.do(op)
	}
	a, err := pool.take(size, stream)
	if err != nil {
		return err
	}
	return ptr.give(a.address)
}

//api:also cuMemFreeAsync
func hipFreeAsync(c *call, ptr hipDeviceptr_t, stream *stream) error {
	if ptr == 0 && c.dialect != dialectHIP {
		return nil
	}
	a, err := startOf(ptr, deviceMemory, managedMemory)
	switch {
	case err != nil:
		return err
	case a.graph != nil:
		return stream.do(graphFree{a.graph})
	case stream.capture.Load() != nil:
		return invalid("a graph can free only what a graph has allocated")
	case !a.live.Swap(false):
		return invalid("%#x has been freed", ptr)
	}
	freed, err := stream.mark(nil, withEvent)
	if a.pool != nil {
		a.pool.put(a, stream, freed)
	} else {
		after(freed, a.free)
	}
	return err
}

func (l hipMemLocation) context(c *call) (*context, error) {
	if l.type_ != hipMemLocationTypeDevice {
		return nil, invalid("a location must be a device")
	}
	return deviceOrdinal(l.id).resolve(c)
}

func (p *hipMemPoolProps) context(c *call) (*context, error) {
	x, err := p.location.context(c)
	switch {
	case err != nil || p.allocType != hipMemAllocationTypePinned:
		return nil, invalid("a pool's memory must be pinned, and on one of the devices")
	case p.handleTypes != hipMemHandleTypeNone:
		return nil, fail(hipErrorNotSupported, "memory cannot be shared with other processes")
	}
	return x, nil
}

func hipMemPoolCreate(c *call, pool out[hipMemPool_t], properties in[hipMemPoolProps]) error {
	x, err := properties.target().context(c)
	if err != nil {
		return err
	}
	return pool.give(x.newPool(properties.target().maxSize).handle)
}

func hipMemPoolDestroy(_ *call, pool *pool) error {
	x := pool.context
	if byDefault, _ := x.pools(); pool == byDefault {
		return invalid("a device's default pool cannot be destroyed")
	}
	pools.remove(pool.handle)
	pool.close()
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.ownPool == pool {
		x.ownPool = nil
	}
	return nil
}

func hipDeviceGetDefaultMemPool(_ *call, pool out[hipMemPool_t], device *context) error {
	byDefault, _ := device.pools()
	return pool.give(byDefault.handle)
}

func hipDeviceGetMemPool(c *call, pool out[hipMemPool_t], device deviceOrdinal) error {
	x, err := device.resolve(c)
	if err != nil {
		return invalid("%v", err)
	}
	_, current := x.pools()
	return pool.give(current.handle)
}

func hipDeviceSetMemPool(_ *call, device int32, pool *pool) error {
	x := pool.context
	if x.ordinal != device {
		return invalid("the pool is not of device %d", device)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.ownPool = pool
	return nil
}

func hipMemPoolTrimTo(_ *call, pool *pool, keep size_t) error {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.trim(keep)
	return nil
}

func hipMemPoolGetAttribute(_ *call, pool *pool, attribute hipMemPoolAttr, value address) error {
	if err := checkEnum(attribute, hipMemPoolReuseFollowEventDependencies, hipMemPoolAttrUsedMemHigh); err != nil {
		return err
	} else if value == 0 {
		return isNull("value")
	}
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if attribute < hipMemPoolAttrReleaseThreshold {
		return put(value, truth[int32](!pool.forbidden[attribute]))
	}
	return put(value, [...]uint64{pool.threshold, pool.reserved, pool.mostReserved, pool.used, pool.mostUsed}[attribute-hipMemPoolAttrReleaseThreshold])
}

func hipMemPoolSetAttribute(_ *call, pool *pool, attribute hipMemPoolAttr, value address) error {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	switch wide := pointer[uint64](value); {
	case attribute >= hipMemPoolReuseFollowEventDependencies && attribute < hipMemPoolAttrReleaseThreshold:
		pool.forbidden[attribute] = pointer[int32](value).get() == 0
	case attribute == hipMemPoolAttrReleaseThreshold:
		pool.threshold = wide.get()
		pool.watch()
	case attribute == hipMemPoolAttrReservedMemHigh && wide.get() == 0:
		pool.mostReserved = 0
	case attribute == hipMemPoolAttrUsedMemHigh && wide.get() == 0:
		pool.mostUsed = 0
	default:
		return invalid("attribute %d cannot be set to that", attribute)
	}
	return nil
}

func (f hipMemAccessFlags) isValid() bool {
	return f == hipMemAccessFlagsProtNone || f == hipMemAccessFlagsProtRead || f == hipMemAccessFlagsProtReadWrite
}

// grant checks an access to a device's memory, and makes it possible.
func (d hipMemAccessDesc) grant(c *call, owner *context) (*context, error) {
	x, err := d.location.context(c)
	switch {
	case err != nil:
		return nil, err
	case !d.flags.isValid():
		return nil, invalid("there is no access %d", d.flags)
	case x == owner && d.flags != hipMemAccessFlagsProtReadWrite:
		return nil, fail(hipErrorInvalidDevice, "a device always reaches its own memory")
	case x == owner || d.flags == hipMemAccessFlagsProtNone:
		return x, nil
	}
	return x, x.connect(owner)
}

func hipMemPoolSetAccess(c *call, pool *pool, accesses constPointer[hipMemAccessDesc], count size_t) error {
	if count > uint64(len(theMachine().contexts)) {
		return fail(hipErrorInvalidDevice, "there are fewer than %d devices", count)
	}
	pool.mu.Lock()
	defer pool.mu.Unlock()
	for _, d := range accesses.list(count) {
		x, err := d.grant(c, pool.context)
		if err != nil {
			return err
		}
		if pool.peers = without(pool.peers, x); d.flags != hipMemAccessFlagsProtNone {
			pool.peers = append(pool.peers, x)
		}
	}
	return nil
}

func hipMemPoolGetAccess(c *call, flags out[hipMemAccessFlags], pool *pool, location in[hipMemLocation]) error {
	x, err := location.get().context(c)
	if err != nil {
		return invalid("%v", err)
	}
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if x == pool.context || slices.Contains(pool.peers, x) {
		return flags.give(hipMemAccessFlagsProtReadWrite)
	}
	return flags.give(hipMemAccessFlagsProtNone)
}
