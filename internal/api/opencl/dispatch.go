package opencl

import (
	"errors"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

type dispatchID uintptr

// A dispatch is a recorded launch, which the application may change between runs.
type dispatch struct {
	object
	buffer     *commandBuffer
	kernel     *kernel // held
	index      int     // in the command-buffer
	updatable  uint64
	asserts    uint64
	maxGroups  uint64 // the recorded count, if it asserts that updates add no work-groups
	properties []uint64

	launchState // guarded by commandBuffer.mu
}

// launchState is what an update replaces.
type launchState struct {
	arguments      *core.Kernel // a clone of its own
	ndRange        core.Range
	lacksArguments bool // then a marker is recorded in its place
}

const mutableFields = cl.MutableGlobalOffset | cl.MutableGlobalSize | cl.MutableLocalSize | cl.MutableArguments | cl.MutableExecInfo

func (*dispatch) noun() string { return "mutable command" }

func (d *dispatch) dispose() {
	d.arguments.Release()
	d.kernel.releaseInternal()
}

func (id dispatchID) get() (*dispatch, error) {
	return lookup[*dispatch](uintptr(id), cl.InvalidMutableCommandKHR)
}

func (d *dispatch) setProperty(name cl.Enum, v uint64) error {
	switch name {
	case cl.MutableDispatchUpdatableFieldsKHR:
		d.updatable = v
		return checkProperty(v&^mutableFields == 0, cl.InvalidValue, name, v)
	case cl.MutableDispatchAssertsKHR:
		d.asserts |= v
		return checkProperty(v&^cl.AssertNoAdditionalWorkGroups == 0, cl.InvalidValue, name, v)
	}
	return unknownProperty(cl.InvalidValue, name)
}

// groupsIn needs a range with a local size.
func groupsIn(r core.Range) uint64 {
	groups := uint64(1)
	for i := range r.Dims {
		groups *= (r.Global[i] + r.Local[i] - 1) / r.Local[i]
	}
	return groups
}

func (d *dispatch) prepare(s *launchState) (*core.Command, error) {
	q := d.buffer.queue
	command, err := q.core.Launch(s.arguments, s.ndRange)
	s.lacksArguments = errors.Is(err, core.ErrArgsUnset)
	if s.lacksArguments && d.updatable&cl.MutableArguments != 0 && d.buffer.flags&cl.CommandBufferMutable != 0 {
		return q.marker()
	}
	return command, err
}

// newDispatch needs commandBuffer.mu.
func (b *commandBuffer) newDispatch(k *kernel, ndRange core.Range, props properties) (*dispatch, error) {
	d := &dispatch{buffer: b, kernel: k, updatable: mutableFields, asserts: b.asserts, properties: props.pairs()}
	if err := eachProperty(d.properties, cl.InvalidValue, d.setProperty); err != nil {
		return nil, err
	}
	if d.asserts != 0 {
		if ndRange.Local[0] == 0 {
			return nil, fail(cl.InvalidValue, "CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR needs a local_work_size")
		}
		d.maxGroups = groupsIn(ndRange)
	}
	d.arguments, d.ndRange = k.core.Clone(), ndRange
	k.retainInternal()
	return d, d.publish(d)
}

func (b *commandBuffer) recordLaunch(k *kernel, ndRange core.Range, props properties, order recording) error {
	d, err := b.newDispatch(k, ndRange, props)
	if err != nil {
		return err
	}
	command, err := d.prepare(&d.launchState)
	if err == nil {
		d.index, err = b.add(command, order)
	}
	if err != nil {
		return errors.Join(err, d.release(cl.InvalidMutableCommandKHR))
	}
	b.dispatches = append(b.dispatches, d)
	store(order.mutableHandle, dispatchID(d.handle))
	return nil
}

func clCommandNDRangeKernelKHR(buffer commandBufferID, commandQueue queueID, properties properties, kernel kernelID,
	workDim uint32, globalWorkOffset, globalWorkSize, localWorkSize *uint64, syncPoints recording) error {
	return buffer.whileRecording(func(b *commandBuffer) error {
		if err := b.checkOrder(commandQueue, syncPoints); err != nil {
			return err
		}
		k, err := kernel.get()
		if err != nil {
			return err
		}
		ndRange, err := rangeOf(workDim, globalWorkOffset, globalWorkSize, localWorkSize)
		if err != nil {
			return err
		}
		return b.recordLaunch(k, ndRange, properties, syncPoints)
	})
}

var dispatchInfo = infoTable[*dispatch]{
	{cl.MutableCommandCommandQueueKHR, func(d *dispatch) value { return uint64Of(d.buffer.queue.handle) }},
	{cl.MutableCommandCommandBufferKHR, func(d *dispatch) value { return uint64Of(d.buffer.handle) }},
	{cl.MutableCommandCommandTypeKHR, func(*dispatch) value { return uint32Of(cl.CommandNDRangeKernel) }},
	{cl.MutableCommandPropertiesArrayKHR, func(d *dispatch) value { return bytesOf(d.properties) }},
	{cl.MutableDispatchKernelKHR, func(d *dispatch) value { return uint64Of(d.kernel.handle) }},
	{cl.MutableDispatchDimensionsKHR, func(d *dispatch) value { return uint32Of(d.ndRange.Dims) }},
	{cl.MutableDispatchGlobalWorkOffsetKHR, func(d *dispatch) value { return bytesOf(d.ndRange.Offset[:d.ndRange.Dims]) }},
	{cl.MutableDispatchGlobalWorkSizeKHR, func(d *dispatch) value { return bytesOf(d.ndRange.Global[:d.ndRange.Dims]) }},
	{cl.MutableDispatchLocalWorkSizeKHR, func(d *dispatch) value { return bytesOf(d.ndRange.Local[:d.ndRange.Dims]) }},
}

func clGetMutableCommandInfoKHR(command dispatchID, paramName cl.Enum, paramValue reply) error {
	d, err := command.get()
	if err != nil {
		return err
	}
	d.buffer.mu.Lock()
	defer d.buffer.mu.Unlock()
	return dispatchInfo.query(d, paramName, paramValue)
}
