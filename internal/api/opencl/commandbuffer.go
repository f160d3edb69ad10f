package opencl

import (
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

type commandBufferID uintptr

type commandBuffer struct {
	object
	core       *core.CommandBuffer
	queue      *queue // held
	flags      uint64
	asserts    uint64
	properties []uint64

	mu         sync.Mutex
	finalized  bool
	commands   uint32 // the sync points are 1 to this
	dispatches []*dispatch
}

func (*commandBuffer) noun() string { return "command-buffer" }

func (b *commandBuffer) dispose() {
	b.core.Release()
	for _, d := range b.dispatches {
		_ = d.release(cl.InvalidMutableCommandKHR) // the application has no call that releases it
	}
	b.queue.releaseInternal()
}

func (id commandBufferID) get() (*commandBuffer, error) {
	return lookup[*commandBuffer](uintptr(id), cl.InvalidCommandBufferKHR)
}

var commandBufferLimitInfo = deviceTable{
	{cl.DeviceCommandBufferCapabilitiesKHR, func(d *computeDevice) value {
		return uint64Of(cl.CommandBufferCapabilityKernelPrintf | cl.CommandBufferCapabilitySimultaneousUse |
			when(d.hasDeviceQueues(), cl.CommandBufferCapabilityDeviceSideEnqueue))
	}},
	{cl.DeviceCommandBufferSupportedQueuePropertiesKHR, func(*computeDevice) value { return uint64Of(hostQueueBits) }},
	{cl.DeviceCommandBufferRequiredQueuePropertiesKHR, func(*computeDevice) value { return uint64Of(0) }},
	{cl.DeviceMutableDispatchCapabilitiesKHR, func(*computeDevice) value { return uint64Of(mutableFields) }},
}

func (b *commandBuffer) setProperty(name cl.Enum, v uint64) error {
	switch name {
	case cl.CommandBufferFlagsKHR:
		b.flags = v
		return checkProperty(v&^(cl.CommandBufferSimultaneousUse|cl.CommandBufferMutable) == 0, cl.InvalidValue, name, v)
	case cl.CommandBufferMutableDispatchAssertsKHR:
		b.asserts = v
		return checkProperty(v&^cl.AssertNoAdditionalWorkGroups == 0, cl.InvalidValue, name, v)
	}
	return unknownProperty(cl.InvalidValue, name)
}

func onlyQueue(queues list[queueID]) (*queue, error) {
	if queues.count != 1 || queues.first == nil {
		return nil, fail(cl.InvalidValue, "a command-buffer takes exactly one queue")
	}
	return queues.first.get()
}

func clCreateCommandBufferKHR(queues list[queueID], properties properties) (commandBufferID, error) {
	q, err := onlyQueue(queues)
	if err != nil {
		return 0, err
	}
	b := &commandBuffer{queue: q, properties: properties.pairs()}
	if err := eachProperty(b.properties, cl.InvalidValue, b.setProperty); err != nil {
		return 0, err
	}
	b.core = q.core.NewCommandBuffer()
	q.retainInternal()
	return published[commandBufferID](b)
}

func clRetainCommandBufferKHR(commandBuffer commandBufferID) error {
	return retained(commandBuffer.get())
}

func clReleaseCommandBufferKHR(commandBuffer commandBufferID) error {
	return released(cl.InvalidCommandBufferKHR, commandBuffer.get)
}

// whileRecording runs a change that a finalized command-buffer refuses, with the lock held.
func (id commandBufferID) whileRecording(change func(*commandBuffer) error) error {
	b, err := id.get()
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.finalized {
		return fail(cl.InvalidOperation, "the command-buffer has been finalized")
	}
	return change(b)
}

func clFinalizeCommandBufferKHR(commandBuffer commandBufferID) error {
	return commandBuffer.whileRecording(finalize)
}

func finalize(b *commandBuffer) error {
	b.finalized = true
	return nil
}

func (b *commandBuffer) state() uint32 {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !b.finalized:
		return cl.CommandBufferStateRecording
	case slices.ContainsFunc(b.dispatches, func(d *dispatch) bool { return d.lacksArguments }):
		return cl.CommandBufferStateFinalized
	}
	return cl.CommandBufferStateExecutable
}

func clEnqueueCommandBufferKHR(queues list[queueID], commandBuffer commandBufferID, events ordering) error {
	b, err := commandBuffer.get()
	if err != nil {
		return err
	}
	if b.state() != cl.CommandBufferStateExecutable {
		return fail(cl.InvalidOperation, "the command-buffer is not finalized, or one of its kernels lacks arguments")
	}
	on := b.queue
	if queues.count != 0 || queues.first != nil {
		on, err = onlyQueue(queues)
		if err != nil {
			return err
		}
	}
	return queueID(on.handle).enqueue(cl.CommandCommandBufferKHR, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.core.Replay(b.core)
	})
}

var commandBufferInfo = infoTable[*commandBuffer]{
	{cl.CommandBufferNumQueuesKHR, func(*commandBuffer) value { return uint32Of(1) }},
	{cl.CommandBufferQueuesKHR, func(b *commandBuffer) value { return uint64Of(b.queue.handle) }},
	{cl.CommandBufferReferenceCountKHR, func(b *commandBuffer) value { return uint32Of(b.references()) }},
	{cl.CommandBufferStateKHR, func(b *commandBuffer) value { return uint32Of(b.state()) }},
	{cl.CommandBufferPropertiesArrayKHR, func(b *commandBuffer) value { return bytesOf(b.properties) }},
	{cl.CommandBufferContextKHR, func(b *commandBuffer) value { return uint64Of(b.queue.context.handle) }},
}

func clGetCommandBufferInfoKHR(commandBuffer commandBufferID, paramName cl.Enum, paramValue reply) error {
	b, err := commandBuffer.get()
	if err != nil {
		return err
	}
	return commandBufferInfo.query(b, paramName, paramValue)
}
