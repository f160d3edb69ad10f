package opencl

import (
	"math"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

type queueID uintptr

// queue is a command-queue on the host.
type queue struct {
	object
	core       *core.Queue
	context    *context // held
	device     *computeDevice
	mode       atomic.Uint64 // cl.QueueBits
	properties []uint64

	spareEvents [spareEvents]atomic.Pointer[event]
}

const hostQueueBits = cl.QueueOutOfOrderExecModeEnable | cl.QueueProfilingEnable

func (*queue) noun() string { return "host command-queue" }

func (q *queue) dispose() {
	q.core.Release()
	q.context.releaseInternal()
}

func (q *queue) bits() cl.QueueBits { return cl.QueueBits(q.mode.Load()) }

func (id queueID) get() (*queue, error) { return lookup[*queue](uintptr(id), cl.InvalidCommandQueue) }

// A queueRequest is what the creating calls ask for.
type queueRequest struct {
	bits       cl.QueueBits
	size       uint64 // of a queue on the device
	hasSize    bool
	hints      device.ExecutorOptions
	hasHints   bool
	counters   bool
	properties []uint64
}

func (r *queueRequest) set(name cl.Enum, v uint64) (err error) {
	switch name {
	case cl.QueueProperties:
		r.bits = cl.QueueBits(v)
	case cl.QueueSize:
		r.size, r.hasSize = v, true
	case cl.QueuePriorityKHR:
		r.hints.Priority, err = hintLevel(name, v)
		r.hasHints = true
	case cl.QueueThrottleKHR:
		r.hints.Throttle, err = hintLevel(name, v)
		r.hasHints = true
	case cl.QueueRealTimeComputeUnitsAMD:
		r.hints.ReservedUnits, err = uint32(v), checkProperty(v <= math.MaxUint32, cl.InvalidValue, name, v)
		r.hasHints = true
	case cl.QueueCountersHEDDLE:
		r.counters, err = v == cl.True, checkProperty(v <= cl.True, cl.InvalidValue, name, v)
	default:
		return unknownProperty(cl.InvalidValue, name)
	}
	return err
}

func hintLevel(name cl.Enum, v uint64) (device.Level, error) {
	switch v {
	case cl.HintHigh:
		return device.High, nil
	case cl.HintMedium:
		return device.Medium, nil
	}
	return device.Low, checkProperty(v == cl.HintLow, cl.InvalidValue, name, v)
}

func (r *queueRequest) check(d *computeDevice) error {
	onDevice := r.bits&cl.QueueOnDevice != 0
	switch {
	case r.bits&^(hostQueueBits|cl.QueueOnDevice|cl.QueueOnDeviceDefault) != 0:
		return fail(cl.InvalidValue, "%v has bits that are no queue properties", r.bits)
	case onDevice && r.bits&cl.QueueOutOfOrderExecModeEnable == 0:
		return fail(cl.InvalidValue, "CL_QUEUE_ON_DEVICE needs CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE")
	case !onDevice && (r.hasSize || r.bits&cl.QueueOnDeviceDefault != 0):
		return fail(cl.InvalidValue, "CL_QUEUE_SIZE and CL_QUEUE_ON_DEVICE_DEFAULT need CL_QUEUE_ON_DEVICE")
	case onDevice && (r.hasHints || r.counters):
		return fail(cl.InvalidQueueProperties, "a queue on the device takes no hints, compute units or counters")
	case r.counters && r.bits&cl.QueueProfilingEnable == 0:
		return fail(cl.InvalidQueueProperties, "CL_QUEUE_COUNTERS_HEDDLE needs CL_QUEUE_PROFILING_ENABLE")
	case r.hints.ReservedUnits > d.info.ReservableUnits:
		return fail(cl.InvalidValue, "%d compute units are over CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD, %d", r.hints.ReservedUnits, d.info.ReservableUnits)
	}
	return nil
}

func newQueue(in contextID, on deviceID, describe func(*queueRequest) error) (queueID, error) {
	c, err := in.get()
	if err != nil {
		return 0, err
	}
	d, err := c.member(on)
	if err != nil {
		return 0, err
	}
	var r queueRequest
	if err := describe(&r); err != nil {
		return 0, err
	}
	if err := r.check(d); err != nil {
		return 0, err
	}
	if r.bits&cl.QueueOnDevice != 0 {
		return newDeviceQueue(c, d, &r)
	}
	q := &queue{context: c, device: d, properties: r.properties}
	q.mode.Store(uint64(r.bits))
	q.core, err = c.core.NewQueue(d.core, core.QueueOptions{
		OutOfOrder:      r.bits&cl.QueueOutOfOrderExecModeEnable != 0,
		Profiling:       r.bits&cl.QueueProfilingEnable != 0,
		Counters:        r.counters,
		ExecutorOptions: r.hints,
	})
	if err != nil {
		return 0, err
	}
	c.retainInternal()
	return published[queueID](q)
}

func checkHostQueueBits(bits cl.QueueBits) error {
	if bits&^hostQueueBits != 0 {
		return fail(cl.InvalidValue, "%v is more than out-of-order execution and profiling", bits)
	}
	return nil
}

func clCreateCommandQueue(context contextID, device deviceID, properties cl.QueueBits) (queueID, error) {
	return newQueue(context, device, func(r *queueRequest) error {
		r.bits = properties
		return checkHostQueueBits(properties)
	})
}

func clCreateCommandQueueWithProperties(context contextID, device deviceID, properties properties) (queueID, error) {
	return newQueue(context, device, func(r *queueRequest) error {
		r.properties = properties.pairs()
		return eachProperty(r.properties, cl.InvalidValue, r.set)
	})
}

func clCreateCommandQueueWithPropertiesKHR(context contextID, device deviceID, properties properties) (queueID, error) {
	return clCreateCommandQueueWithProperties(context, device, properties)
}

// anyQueue is a queue on the host or on the device.
type anyQueue interface {
	handled
	query(name cl.Enum, out reply) error
}

func (id queueID) getAny() (anyQueue, error) {
	if o := find(uintptr(id)); o != nil {
		if q, ok := o.self.(anyQueue); ok {
			return q, nil
		}
	}
	return id.get()
}

func clRetainCommandQueue(commandQueue queueID) error { return retained(commandQueue.getAny()) }

func clReleaseCommandQueue(commandQueue queueID) error {
	return released(cl.InvalidCommandQueue, commandQueue.getAny)
}

var queueInfo = infoTable[*queue]{
	{cl.QueueContext, func(q *queue) value { return uint64Of(q.context.handle) }},
	{cl.QueueDevice, func(q *queue) value { return uint64Of(q.device.handle) }},
	{cl.QueueReferenceCount, func(q *queue) value { return uint32Of(q.references()) }},
	{cl.QueueProperties, func(q *queue) value { return uint64Of(q.bits()) }},
	{cl.QueuePropertiesArray, func(q *queue) value { return bytesOf(q.properties) }},
	{cl.QueueDeviceDefault, func(q *queue) value { return uint64Of(q.context.defaultQueueHandle(q.device)) }},
}

func (q *queue) query(name cl.Enum, out reply) error {
	if name == cl.QueueSize {
		return fail(cl.InvalidCommandQueue, "only a queue on the device has a size")
	}
	return queueInfo.query(q, name, out)
}

func clGetCommandQueueInfo(commandQueue queueID, paramName cl.Enum, paramValue reply) error {
	q, err := commandQueue.getAny()
	if err != nil {
		return err
	}
	return q.query(paramName, paramValue)
}

func clSetCommandQueueProperty(commandQueue queueID, properties cl.QueueBits, enable boolean, oldProperties *cl.QueueBits) error {
	q, err := commandQueue.get()
	if err != nil {
		return err
	}
	if err := checkHostQueueBits(properties); err != nil {
		return err
	}
	store(oldProperties, q.bits())
	bits := q.bits()&^properties | when(enable != 0, properties)
	if q.mode.Swap(uint64(bits)) == uint64(bits) {
		return nil
	}
	return q.core.SetMode(bits&cl.QueueOutOfOrderExecModeEnable != 0, bits&cl.QueueProfilingEnable != 0)
}

func clFlush(commandQueue queueID) error {
	q, err := commandQueue.get()
	if err == nil {
		q.core.Flush()
	}
	return err
}

func clFinish(commandQueue queueID) error {
	q, err := commandQueue.get()
	if err != nil {
		return err
	}
	return q.core.Finish()
}
