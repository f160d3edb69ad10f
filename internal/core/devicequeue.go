package core

import (
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// DeviceQueue is a queue that kernels enqueue to; 0 is none. It is only a name:
// such queues are out of order, so each device-enqueue tree can keep its own commands.
type DeviceQueue uint64

var lastDeviceQueue atomic.Uint64

// NewDeviceQueue makes a queue that differs from every other.
func NewDeviceQueue() DeviceQueue { return DeviceQueue(lastDeviceQueue.Add(1)) }

// SetDefaultQueue sets what get_default_queue returns to launches enqueued from now on.
func (c *Context) SetDefaultQueue(d device.Device, q DeviceQueue) {
	c.scheduler.lock()
	defer c.scheduler.unlock()
	if c.defaultQueues == nil {
		c.defaultQueues = map[device.Device]DeviceQueue{}
	}
	c.defaultQueues[d] = q
}

func (c *Context) defaultQueue(d device.Device) DeviceQueue {
	c.scheduler.lock()
	defer c.scheduler.unlock()
	return c.defaultQueues[d]
}

// SetQueue sets a queue_t.
func (k *Kernel) SetQueue(index int, q DeviceQueue) error {
	_, err := k.argOfKind(index, "a queue", abi.ArgQueue)
	if err == nil {
		k.setWord(index, argument{}, uint64(q))
	}
	return err
}
