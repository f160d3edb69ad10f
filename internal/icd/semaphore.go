package icd

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

type semaphoreID uintptr

type semaphore struct {
	object
	core       *core.Semaphore
	context    *context // held
	device     *computeDevice
	properties []uint64
}

func (*semaphore) noun() string { return "semaphore" }

func (s *semaphore) dispose() {
	s.core.Release()
	s.context.letGo()
}

func (id semaphoreID) get() (*semaphore, error) {
	return lookup[*semaphore](uintptr(id), cl.InvalidSemaphoreKHR)
}

var semaphoreLimitInfo = deviceTable{
	{cl.DeviceSemaphoreTypesKHR, func(*computeDevice) value { return uint32Of(cl.SemaphoreTypeBinary) }},
}

// configure reads a list in which the devices are a list of their own.
func (s *semaphore) configure(p properties) (err error) {
	typed, i := false, 0
	for ; p.first != nil && p.at(i) != 0; i += 2 {
		switch name, v := p.at(i), p.at(i+1); {
		case name == uint64(cl.SemaphoreTypeKHR) && !typed:
			typed, err = true, checkProperty(v == cl.SemaphoreTypeBinary, cl.InvalidProperty, cl.SemaphoreTypeKHR, v)
		case name == uint64(cl.SemaphoreDeviceHandleListKHR) && s.device == nil:
			i++
			if s.device, err = s.context.member(deviceID(v)); err == nil && p.at(i+1) != 0 {
				err = fail(cl.InvalidDevice, "a semaphore belongs to exactly one device")
			}
		default:
			err = fail(cl.InvalidProperty, "the property %v is unknown or given twice", cl.Enum(name))
		}
		if err != nil {
			return err
		}
	}
	if !typed {
		return fail(cl.InvalidValue, "sema_props lacks CL_SEMAPHORE_TYPE_KHR")
	}
	if s.device == nil && len(s.context.devices) > 1 {
		return fail(cl.InvalidProperty, "a context of several devices needs CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR")
	}
	if s.device == nil {
		s.device = s.context.devices[0]
	}
	s.properties = p.prefix(i + 1)
	return nil
}

func clCreateSemaphoreWithPropertiesKHR(context contextID, semaProps properties) (semaphoreID, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	s := &semaphore{context: c}
	if err := s.configure(semaProps); err != nil {
		return 0, err
	}
	s.core = c.core.NewSemaphore()
	c.hold()
	return published[semaphoreID](s)
}

func (q *queue) semaphore(id semaphoreID) (*core.Semaphore, error) {
	s, err := id.get()
	if err != nil {
		return nil, err
	}
	if s.device != q.device {
		return nil, fail(cl.InvalidCommandQueue, "the semaphore belongs to another device")
	}
	return s.core, q.context.owns(s.context, "the semaphore")
}

func (id queueID) enqueueOnSemaphores(kind cl.Enum, ids list[semaphoreID], order ordering,
	submit func(*core.Queue, []*core.Semaphore, core.Submission) (*core.Event, error)) error {
	q, err := id.get()
	if err != nil {
		return err
	}
	if ids.empty() {
		return emptyList("sema_objects")
	}
	semaphores, err := resolveAll(ids.items(), q.semaphore)
	if err != nil {
		return err
	}
	after, err := q.context.waitList(nil, order.wait)
	if err != nil {
		return err
	}
	inner, err := submit(q.core, semaphores, core.Submission{After: after, Event: order.event != nil})
	if err != nil || inner == nil {
		return err
	}
	return q.giveEvent(inner, kind, order.event)
}

// A binary semaphore has no use for a payload.

func clEnqueueWaitSemaphoresKHR(commandQueue queueID, semaObjects list[semaphoreID], semaPayloadList *uint64, events ordering) error {
	return commandQueue.enqueueOnSemaphores(cl.CommandSemaphoreWaitKHR, semaObjects, events, (*core.Queue).Await)
}

func clEnqueueSignalSemaphoresKHR(commandQueue queueID, semaObjects list[semaphoreID], semaPayloadList *uint64, events ordering) error {
	return commandQueue.enqueueOnSemaphores(cl.CommandSemaphoreSignalKHR, semaObjects, events, (*core.Queue).Signal)
}

func clRetainSemaphoreKHR(semaObject semaphoreID) error { return retained(semaObject.get()) }

func clReleaseSemaphoreKHR(semaObject semaphoreID) error {
	return released(cl.InvalidSemaphoreKHR, semaObject.get)
}

var semaphoreInfo = infoTable[*semaphore]{
	{cl.SemaphoreContextKHR, func(s *semaphore) value { return uint64Of(s.context.handle) }},
	{cl.SemaphoreReferenceCountKHR, func(s *semaphore) value { return uint32Of(s.references()) }},
	{cl.SemaphorePropertiesKHR, func(s *semaphore) value { return bytesOf(s.properties) }},
	{cl.SemaphoreTypeKHR, func(*semaphore) value { return uint32Of(cl.SemaphoreTypeBinary) }},
	{cl.SemaphorePayloadKHR, func(s *semaphore) value { return uint64Of(when(s.core.Signalled(), 1)) }},
	{cl.SemaphoreDeviceHandleListKHR, func(s *semaphore) value { return uint64Of(s.device.handle) }},
}

func clGetSemaphoreInfoKHR(semaObject semaphoreID, paramName cl.Enum, paramValue reply) error {
	s, err := semaObject.get()
	if err != nil {
		return err
	}
	return semaphoreInfo.query(s, paramName, paramValue)
}
