package opencl

import (
	"cmp"
	"slices"

	"github.com/heddle-cl/heddle/internal/api/foreign"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/gl"
)

type contextID uintptr

type context struct {
	object
	core       *core.Context
	devices    []*computeDevice // each held
	properties []uint64
	defaults   defaultQueues
	share      *gl.Share // nil unless it was created from an OpenGL context
}

func (*context) noun() string { return "context" }

func (c *context) dispose() {
	c.core.Release()
	for _, d := range c.devices {
		d.releaseInternal()
	}
}

func (id contextID) get() (*context, error) { return lookup[*context](uintptr(id), cl.InvalidContext) }

// member resolves a device that must belong to the context.
func (c *context) member(id deviceID) (*computeDevice, error) { return id.among(c.devices, "context") }

// anyDevice reports whether some device of the context has a capability.
func (c *context) anyDevice(can func(*computeDevice) bool) bool {
	return slices.ContainsFunc(c.devices, can)
}

// require fails unless some device of the context has a capability.
func (c *context) require(can func(*computeDevice) bool, what string) error {
	if !c.anyDevice(can) {
		return fail(cl.InvalidOperation, "no device of the context supports %s", what)
	}
	return nil
}

// owns checks that an object, whose context is given, belongs to this one.
func (c *context) owns(other *context, what string) error {
	if c != other {
		return fail(cl.InvalidContext, "%s belongs to another context", what)
	}
	return nil
}

// readContextProperties checks the properties, and returns those that name an OpenGL context.
func readContextProperties(list []uint64) (sharing glRequest, err error) {
	err = eachProperty(list, cl.InvalidProperty, func(name cl.Enum, v uint64) error {
		switch name {
		case cl.ContextPlatform:
			_, err := lookup[*platformObject](uintptr(v), cl.InvalidPlatform)
			return err
		case cl.ContextInteropUserSync:
			return checkProperty(v <= cl.True, cl.InvalidProperty, name, v)
		}
		return sharing.set(name, v)
	})
	return sharing, cmp.Or(err, sharing.check())
}

func newContext(props properties, notify callback, choose func() ([]*computeDevice, error)) (contextID, error) {
	c := &context{properties: props.pairs()}
	sharing, err := readContextProperties(c.properties)
	if err != nil {
		return 0, err
	}
	if err := notify.checkOptional(); err != nil {
		return 0, err
	}
	devices, err := choose()
	if err != nil {
		return 0, err
	}
	c.devices = distinct(devices)
	var tell func(string)
	if notify.function != 0 {
		tell = func(message string) { foreign.WithString(message, func(text uintptr) { notify.call(text, 0, 0) }) }
	}
	c.core, err = core.NewContext(coreDevices(c.devices), tell)
	if err != nil {
		return 0, err
	}
	c.share, err = sharing.open()
	if err != nil {
		c.core.Release()
		return 0, err
	}
	if c.share != nil {
		c.core.OnDestroy(c.share.Close)
	}
	for _, d := range c.devices {
		d.retainInternal()
	}
	return published[contextID](c)
}

func distinct[T comparable](items []T) []T {
	var kept []T
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func coreDevices(devices []*computeDevice) []device.Device {
	inner := make([]device.Device, len(devices))
	for i, d := range devices {
		inner[i] = d.core
	}
	return inner
}

func clCreateContext(properties properties, devices list[deviceID], pfnNotify callback) (contextID, error) {
	return newContext(properties, pfnNotify, func() ([]*computeDevice, error) {
		if devices.empty() {
			return nil, emptyList("devices")
		}
		return resolveAll(devices.items(), deviceID.get)
	})
}

func clCreateContextFromType(properties properties, deviceType cl.DeviceTypeBits, pfnNotify callback) (contextID, error) {
	return newContext(properties, pfnNotify, func() ([]*computeDevice, error) { return devicesOfType(deviceType) })
}

func clRetainContext(context contextID) error  { return retained(context.get()) }
func clReleaseContext(context contextID) error { return released(cl.InvalidContext, context.get) }

var contextInfo = infoTable[*context]{
	{cl.ContextReferenceCount, func(c *context) value { return uint32Of(c.references()) }},
	{cl.ContextNumDevices, func(c *context) value { return uint32Of(len(c.devices)) }},
	{cl.ContextDevices, func(c *context) value { return bytesOf(handlesOf[deviceID](c.devices)) }},
	{cl.ContextProperties, func(c *context) value { return bytesOf(c.properties) }},
}

func clGetContextInfo(context contextID, paramName cl.Enum, paramValue reply) error {
	c, err := context.get()
	if err != nil {
		return err
	}
	return contextInfo.query(c, paramName, paramValue)
}

func clSetContextDestructorCallback(context contextID, pfnNotify callback) error {
	c, err := context.get()
	if err != nil {
		return err
	}
	if err := pfnNotify.checkRequired(); err != nil {
		return err
	}
	c.core.OnDestroy(func() { pfnNotify.call(uintptr(context)) })
	return nil
}
