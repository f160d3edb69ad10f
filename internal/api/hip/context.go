package hip

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/roots"
	"github.com/heddle-cl/heddle/internal/settings"
)

// A context is one device, with all that the process has on it. CUDA calls it the primary context.
type context struct {
	device  device.Device
	info    *device.Info
	ordinal int32
	handle  hipCtx_t
	// fault is the first that no call has reported.
	fault  atomic.Pointer[error]
	legacy atomic.Pointer[stream] // made on demand
	heap   heap
	// attributes has a table for each dialect, since libraries ask before every launch.
	attributes [dialectDriver + 1]func() map[hipDeviceAttribute_t]int32

	// order guards what keeps the legacy stream and the blocking ones in step.
	order       sync.Mutex
	ahead       []*stream // those with work that the legacy stream does not follow yet
	legacyCount uint64    // of commands

	mu                   sync.Mutex
	utility              *core.Queue // for short transfers outside any stream
	threadStreams        map[uint64]*stream
	allocations          map[*allocation]struct{}
	allocatedBytes       uint64
	instances            []*instance
	textures             map[address]*texture
	defaultPool, ownPool *pool
	graphMemory          usage
	peers                []*context
	retained             int
	preferences
}

// preferences is what a reset gives its default again.
type preferences struct {
	flags        uint32
	cacheConfig  hipFuncCache_t
	sharedConfig hipSharedMemConfig
	limits       map[hipLimit_t]uint64
}

// machine is the devices, in one context of the core.
type machine struct {
	core     *core.Context
	contexts []*context
}

var contextTable = newTable[hipCtx_t, context]("context")

var theMachine = sync.OnceValue(func() *machine {
	m, devices := new(machine), visibleDevices()
	for i, d := range devices {
		x := &context{device: d, info: d.Info(), ordinal: int32(i), allocations: map[*allocation]struct{}{}}
		x.handle, x.threadStreams, x.textures = contextTable.add(x), map[uint64]*stream{}, map[address]*texture{}
		for d := range x.attributes {
			x.attributes[d] = sync.OnceValue(func() map[hipDeviceAttribute_t]int32 { return attributesOf(x.properties(dialect(d))) })
		}
		m.contexts = append(m.contexts, x)
	}
	if m.core, _ = core.NewContext(devices, nil); m.core == nil {
		m.contexts = nil
	}
	return m
})

// visibleDevices puts GPUs first, unless HEDDLE_DEVICES gives the order. NVIDIA's driver applies
// CUDA_VISIBLE_DEVICES to its GPUs itself, so that variable never hides the CPU.
func visibleDevices() []device.Device {
	all := roots.All()
	if settings.Getenv(settings.Devices.Name) == "" {
		slices.SortStableFunc(all, func(a, b device.Device) int { return cmp.Compare(b.Info().Type, a.Info().Type) })
	}
	list := settings.Getenv("HIP_VISIBLE_DEVICES")
	if list == "" {
		return all
	}
	var visible []device.Device
	for word := range strings.SplitSeq(list, ",") {
		i, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || i < 0 || i >= len(all) {
			break
		}
		if !slices.Contains(visible, all[i]) {
			visible = append(visible, all[i])
		}
	}
	return visible
}

var errNoDevice = fail(hipErrorNoDevice, "no device is visible")

// deviceOrdinal is an int that names a device.
type deviceOrdinal int32

func (i deviceOrdinal) resolve(*call) (*context, error) {
	all := theMachine().contexts
	if len(all) == 0 {
		return nil, errNoDevice
	} else if i < 0 || int(i) >= len(all) {
		return nil, fail(hipErrorInvalidDevice, "there is no device %d among %d", i, len(all))
	}
	return all[i], nil
}

// current returns the thread's device.
func (c *call) current() (*context, error) { return deviceOrdinal(c.device).resolve(c) }

// withCurrent calls f under the lock of the thread's device.
func (c *call) withCurrent(f func(x *context) error) error {
	x, err := c.current()
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	return f(x)
}

// newQueue makes a queue on a device, whose faults count as this context's.
func (x *context) newQueue(on *context, options device.ExecutorOptions) (*core.Queue, error) {
	q, err := theMachine().core.NewQueue(on.device, core.QueueOptions{ExecutorOptions: options})
	if err == nil {
		q.OnFault = func(fault error) { x.fault.CompareAndSwap(nil, &fault) }
	}
	return q, err
}

// outcome is the result of a call that has waited for the device. A fault in any stream comes before
// the call's own error, which may be no more than its consequence.
func (x *context) outcome(err error) error {
	if x.fault.Load() != nil {
		if fault := x.fault.Swap(nil); fault != nil {
			return *fault
		}
	}
	if errors.Is(err, core.ErrResources) && codeOf(err) == hipErrorLaunchOutOfResources {
		return fail(hipErrorLaunchFailure, "%v", err)
	}
	return err
}

func (x *context) synchronise() error {
	err := x.outcome(theMachine().core.FinishDevice(x.device))
	trimPools()
	return err
}

// runNow runs a command outside any stream.
func (x *context) runNow(command func(q *core.Queue) (*core.Command, error)) (err error) {
	x.mu.Lock()
	if x.utility == nil {
		x.utility, err = x.newQueue(x, device.ExecutorOptions{})
	}
	q := x.utility
	x.mu.Unlock()
	if err != nil {
		return err
	}
	c, err := command(q)
	if err == nil {
		_, err = c.Enqueue(core.Submission{Blocking: true})
	}
	return err
}

// write copies to memory of the device at once.
func (x *context) write(to address, data []byte) error {
	if x.info.HostMemory {
		copy(to.bytes(uint64(len(data))), data)
		return nil
	}
	return x.runNow(func(q *core.Queue) (*core.Command, error) {
		defer runtime.KeepAlive(data)
		return q.Write(placeOf(to), core.Place{Host: addressOf(data).raw()}, core.Linear(uint64(len(data))))
	})
}

// read is the reverse of write.
func (x *context) read(from address, size uint64) ([]byte, error) {
	if x.info.HostMemory {
		return slices.Clone(from.bytes(size)), nil
	}
	data := make([]byte, size)
	return data, x.runNow(func(q *core.Queue) (*core.Command, error) {
		return q.Copy(core.Place{Host: addressOf(data).raw()}, placeOf(from), core.Linear(size))
	})
}

// reset ends all that the process has on the device.
func (x *context) reset() {
	_ = x.synchronise() // What faulted is going.
	for _, s := range streams.takeAll(func(s *stream) bool { return s.context == x }) {
		s.destroy()
	}
	events.takeAll(func(e *event) bool { return e.context == x })
	arrays.takeAll(func(a *array) bool { return a.memory.context == x })
	mipmaps.takeAll(func(m *mipmap) bool { return m.levels[0].memory.context == x })
	for _, p := range pools.takeAll(func(p *pool) bool { return p.context == x }) {
		p.close()
	}
	x.heap.forget()
	x.mu.Lock()
	instances, allocations := x.instances, x.allocations
	x.instances, x.allocations = nil, map[*allocation]struct{}{}
	x.defaultPool, x.ownPool, x.peers, x.preferences, x.graphMemory = nil, nil, nil, preferences{}, usage{}
	clear(x.textures)
	x.mu.Unlock()
	for _, i := range instances {
		i.unload()
	}
	for a := range allocations {
		a.free()
	}
}

// The driver API's contexts are all the device's one.

func contextOf(h hipCtx_t) (*context, error) { return contextTable.find(h, hipErrorInvalidContext) }

//api:only cuCtxCreate
func hipCtxCreate(c *call, ctx out[hipCtx_t], flags uint32, device *context) error {
	if err := hipDevicePrimaryCtxSetFlags(c, device, flags); err != nil {
		return err
	}
	ctx.set(device.handle)
	return hipCtxPushCurrent(c, device.handle)
}

//api:only cuCtxDestroy
func hipCtxDestroy(c *call, ctx hipCtx_t) error {
	x, err := contextTable.find(ctx, hipErrorInvalidValue)
	if err != nil {
		return err
	}
	if c.depth > 0 && c.device == x.ordinal {
		_ = hipCtxPopCurrent(c, 0) // there is one to pop
	}
	return x.synchronise()
}

//api:only cuCtxPushCurrent
func hipCtxPushCurrent(c *call, ctx hipCtx_t) error {
	x, err := contextOf(ctx)
	if err != nil {
		return err
	}
	// Programs push far more often than they pop, so the oldest entries give way.
	c.devices[int(c.depth)%len(c.devices)], c.device = c.device, x.ordinal
	c.depth++
	return nil
}

//api:only cuCtxPopCurrent
func hipCtxPopCurrent(c *call, ctx pointer[hipCtx_t]) error {
	if c.depth == 0 {
		return fail(hipErrorInvalidContext, "no context has been pushed")
	}
	ctx.set(theMachine().contexts[c.device].handle)
	c.depth--
	c.device = c.devices[int(c.depth)%len(c.devices)]
	return nil
}

//api:only cuCtxSetCurrent
func hipCtxSetCurrent(c *call, ctx hipCtx_t) error {
	if c.depth > 0 {
		_ = hipCtxPopCurrent(c, 0) // there is one to pop
	}
	if ctx == 0 {
		return nil
	}
	return hipCtxPushCurrent(c, ctx)
}

//api:only cuCtxGetCurrent
func hipCtxGetCurrent(c *call, ctx out[hipCtx_t]) error {
	return c.withCurrent(func(x *context) error { return ctx.give(x.handle) })
}

//api:only cuCtxGetDevice
func hipCtxGetDevice(c *call, device out[hipDevice_t]) error { return hipGetDevice(c, device) }

//api:only cuDevicePrimaryCtxRetain
func hipDevicePrimaryCtxRetain(_ *call, ctx out[hipCtx_t], device *context) error {
	device.mu.Lock()
	defer device.mu.Unlock()
	device.retained++
	return ctx.give(device.handle)
}

//api:only cuDevicePrimaryCtxRelease
func hipDevicePrimaryCtxRelease(_ *call, device *context) error {
	device.mu.Lock()
	defer device.mu.Unlock()
	device.retained = max(device.retained-1, 0)
	return nil
}

//api:only cuDevicePrimaryCtxReset
func hipDevicePrimaryCtxReset(_ *call, device *context) error {
	device.reset()
	return nil
}

//api:only cuDevicePrimaryCtxGetState
func hipDevicePrimaryCtxGetState(_ *call, device *context, flags out[uint32], active out[int32]) error {
	device.mu.Lock()
	defer device.mu.Unlock()
	flags.set(device.flags)
	return active.give(truth[int32](device.retained > 0 || device.legacy.Load() != nil || len(device.allocations) > 0))
}

//api:only cuDevicePrimaryCtxSetFlags
func hipDevicePrimaryCtxSetFlags(_ *call, device *context, flags uint32) error {
	if schedule := flags & hipDeviceScheduleMask; schedule&(schedule-1) != 0 {
		return invalid("the flags ask for several ways to wait")
	}
	if err := checkFlags(flags, hipDeviceScheduleMask|hipDeviceMapHost|hipDeviceLmemResizeToMax); err != nil {
		return err
	}
	device.mu.Lock()
	defer device.mu.Unlock()
	device.flags = flags
	return nil
}
