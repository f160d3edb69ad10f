package icd

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

var deviceQueueLimitInfo = deviceTable{
	{cl.DeviceDeviceEnqueueCapabilities, func(d *computeDevice) value { return uint64Of(when(d.hasDeviceQueues(), cl.DeviceQueueSupported)) }},
	{cl.DeviceQueueOnDeviceProperties, func(*computeDevice) value { return uint64Of(0) }},
	{cl.DeviceQueueOnDevicePreferredSize, func(*computeDevice) value { return uint32Of(0) }},
	{cl.DeviceQueueOnDeviceMaxSize, func(*computeDevice) value { return uint32Of(0) }},
	{cl.DeviceMaxOnDeviceQueues, func(*computeDevice) value { return uint32Of(0) }},
	{cl.DeviceMaxOnDeviceEvents, func(*computeDevice) value { return uint32Of(0) }},
}

// newDeviceQueue makes an anyQueue for a request that has been checked.
func newDeviceQueue(*context, *computeDevice, *queueRequest) (queueID, error) {
	return 0, fail(cl.InvalidQueueProperties, "the device has no queues of its own")
}

func (c *context) defaultQueueHandle(*computeDevice) queueID { return 0 }

func (c *context) setQueueArg(*core.Kernel, int, queueID) error {
	return fail(cl.InvalidDeviceQueue, "arg_value does not point to a queue on the device")
}

func clSetDefaultDeviceCommandQueue(context contextID, device deviceID, commandQueue queueID) error {
	c, err := context.get()
	if err != nil {
		return err
	}
	if _, err := c.member(device); err != nil {
		return err
	}
	return fail(cl.InvalidOperation, "the device has no queues of its own")
}
