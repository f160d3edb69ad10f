package opencl

import (
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// A queue on the device owns no memory, so its size and their number are only figures to report.
const (
	preferredDeviceQueueBytes = 1 << 20
	maxDeviceQueueBytes       = abi.EnqueueTreeRecordBytes
	maxDeviceQueues           = 64
)

func deviceQueueLimit(limit uint32) func(*computeDevice) value {
	return func(d *computeDevice) value { return uint32Of(when(d.hasDeviceQueues(), limit)) }
}

var deviceQueueLimitInfo = deviceTable{
	{cl.DeviceDeviceEnqueueCapabilities, func(d *computeDevice) value {
		return uint64Of(when(d.hasDeviceQueues(), cl.DeviceQueueSupported|cl.DeviceQueueReplaceableDefault))
	}},
	{cl.DeviceQueueOnDeviceProperties, func(d *computeDevice) value { return uint64Of(when(d.hasDeviceQueues(), hostQueueBits)) }},
	{cl.DeviceQueueOnDevicePreferredSize, deviceQueueLimit(preferredDeviceQueueBytes)},
	{cl.DeviceQueueOnDeviceMaxSize, deviceQueueLimit(maxDeviceQueueBytes)},
	{cl.DeviceMaxOnDeviceQueues, deviceQueueLimit(maxDeviceQueues)},
	{cl.DeviceMaxOnDeviceEvents, deviceQueueLimit(abi.EnqueueTreeEvents)},
}

// deviceQueue is a command-queue on the device.
type deviceQueue struct {
	object
	core    core.DeviceQueue
	context *context // held
	device  *computeDevice
	request queueRequest
}

// defaultQueues holds each device's default queue in one context. It keeps none of them alive.
type defaultQueues struct {
	sync.Mutex
	of map[*computeDevice]*deviceQueue
}

func (*deviceQueue) noun() string { return "command-queue on the device" }

func (q *deviceQueue) dispose() {
	c := q.context
	c.defaults.Lock()
	if c.defaults.of[q.device] == q {
		delete(c.defaults.of, q.device)
		c.core.SetDefaultQueue(q.device.core, 0)
	}
	c.defaults.Unlock()
	c.releaseInternal()
}

// makeDefault needs the lock of context.defaults.
func (q *deviceQueue) makeDefault() {
	c := q.context
	if c.defaults.of == nil {
		c.defaults.of = map[*computeDevice]*deviceQueue{}
	}
	c.defaults.of[q.device] = q
	c.core.SetDefaultQueue(q.device.core, q.core)
}

// retainIfAlive fails for a queue whose last release is under way.
func (q *deviceQueue) retainIfAlive() bool {
	for counts := q.counts.Load(); counts != 0; counts = q.counts.Load() {
		if q.counts.CompareAndSwap(counts, counts+applicationReference) {
			return true
		}
	}
	return false
}

// newDeviceQueue makes a queue for a request that has been checked. Asking
// for a second default queue gives the first.
func newDeviceQueue(c *context, d *computeDevice, r *queueRequest) (queueID, error) {
	switch {
	case !d.hasDeviceQueues():
		return 0, fail(cl.InvalidQueueProperties, "the device has no queues of its own")
	case r.size > maxDeviceQueueBytes:
		return 0, fail(cl.InvalidValue, "CL_QUEUE_SIZE is %d; the limit is %d", r.size, maxDeviceQueueBytes)
	case !r.hasSize:
		r.size = preferredDeviceQueueBytes
	}
	q := &deviceQueue{core: core.NewDeviceQueue(), context: c, device: d, request: *r}
	c.retainInternal()
	id, err := published[queueID](q)
	if err != nil || r.bits&cl.QueueOnDeviceDefault == 0 {
		return id, err
	}
	chosen := q.defaultOrSelf()
	if chosen != q {
		err = q.release(cl.InvalidCommandQueue)
	}
	return queueID(chosen.handle), err
}

// defaultOrSelf retains the device's default queue, or makes q the default if there is none.
func (q *deviceQueue) defaultOrSelf() *deviceQueue {
	defaults := &q.context.defaults
	defaults.Lock()
	defer defaults.Unlock()
	if present := defaults.of[q.device]; present != nil && present.retainIfAlive() {
		return present
	}
	q.makeDefault()
	return q
}

func (c *context) defaultQueueHandle(d *computeDevice) queueID {
	c.defaults.Lock()
	defer c.defaults.Unlock()
	if q := c.defaults.of[d]; q != nil {
		return queueID(q.handle)
	}
	return 0
}

var deviceQueueInfo = infoTable[*deviceQueue]{
	{cl.QueueContext, func(q *deviceQueue) value { return uint64Of(q.context.handle) }},
	{cl.QueueDevice, func(q *deviceQueue) value { return uint64Of(q.device.handle) }},
	{cl.QueueReferenceCount, func(q *deviceQueue) value { return uint32Of(q.references()) }},
	{cl.QueueProperties, func(q *deviceQueue) value { return uint64Of(q.request.bits) }},
	{cl.QueuePropertiesArray, func(q *deviceQueue) value { return bytesOf(q.request.properties) }},
	{cl.QueueSize, func(q *deviceQueue) value { return uint32Of(q.request.size) }},
	{cl.QueueDeviceDefault, func(q *deviceQueue) value { return uint64Of(q.context.defaultQueueHandle(q.device)) }},
}

func (q *deviceQueue) query(name cl.Enum, out reply) error {
	return deviceQueueInfo.query(q, name, out)
}

func (c *context) setQueueArg(k *core.Kernel, index int, id queueID) error {
	q, err := lookup[*deviceQueue](uintptr(id), cl.InvalidDeviceQueue)
	if err != nil {
		return err
	}
	if q.context != c {
		return fail(cl.InvalidDeviceQueue, "the queue belongs to another context")
	}
	return k.SetQueue(index, q.core)
}

func clSetDefaultDeviceCommandQueue(context contextID, device deviceID, commandQueue queueID) error {
	c, err := context.get()
	if err != nil {
		return err
	}
	d, err := c.member(device)
	if err != nil {
		return err
	}
	if !d.hasDeviceQueues() {
		return fail(cl.InvalidOperation, "the device has no queues of its own")
	}
	q, err := lookup[*deviceQueue](uintptr(commandQueue), cl.InvalidCommandQueue)
	if err != nil {
		return err
	}
	if q.context != c || q.device != d {
		return fail(cl.InvalidCommandQueue, "the queue belongs to another context or device")
	}
	c.defaults.Lock()
	defer c.defaults.Unlock()
	q.makeDefault()
	return nil
}
