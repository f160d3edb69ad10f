package opencl

import (
	"math"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

type semaphoreID uintptr

type semaphore struct {
	object
	core       *core.Semaphore // nil for one that is imported or exportable
	file       semaphoreFile
	exportable bool
	context    *context // held
	device     *computeDevice
	properties []uint64
}

func (*semaphore) noun() string { return "semaphore" }

func (s *semaphore) dispose() {
	if s.core != nil {
		s.core.Release()
	} else {
		s.file.close()
	}
	s.context.releaseInternal()
}

func (s *semaphore) signalled() bool {
	if s.core != nil {
		return s.core.Signalled()
	}
	return s.file.signalled()
}

func (id semaphoreID) get() (*semaphore, error) {
	return lookup[*semaphore](uintptr(id), cl.InvalidSemaphoreKHR)
}

var semaphoreLimitInfo = deviceTable{
	{cl.DeviceSemaphoreTypesKHR, func(*computeDevice) value { return uint32Of(cl.SemaphoreTypeBinary) }},
	{cl.DeviceSemaphoreImportHandleTypesKHR, semaphoreHandleTypes[*computeDevice]},
	{cl.DeviceSemaphoreExportHandleTypesKHR, semaphoreHandleTypes[*computeDevice]},
}

// A semaphoreRequest is what the properties of a new semaphore ask for.
type semaphoreRequest struct {
	typed, export     bool
	devices, imported []uint64
	words             int
}

// read parses a property list in which the devices and the types to export are lists of their own.
func (r *semaphoreRequest) read(p properties) error {
	seen := map[uint64]bool{}
	for p.first != nil && p.at(r.words) != 0 {
		name, values := p.at(r.words), []uint64{p.at(r.words + 1)}
		r.words += 2
		if name == uint64(cl.SemaphoreDeviceHandleListKHR) || name == uint64(cl.SemaphoreExportHandleTypesKHR) {
			for ; values[len(values)-1] != 0; r.words++ {
				values = append(values, p.at(r.words))
			}
			values = values[:len(values)-1]
		}
		if seen[name] || name > math.MaxUint32 {
			return fail(cl.InvalidProperty, "the property %v is unknown or given twice", cl.Enum(name))
		}
		seen[name] = true
		if err := r.set(cl.Enum(name), values); err != nil {
			return err
		}
	}
	return nil
}

func (r *semaphoreRequest) set(name cl.Enum, values []uint64) error {
	switch name {
	case cl.SemaphoreTypeKHR:
		r.typed = true
		return checkProperty(values[0] == cl.SemaphoreTypeBinary, cl.InvalidProperty, name, values[0])
	case cl.SemaphoreDeviceHandleListKHR:
		r.devices = values
		if len(values) != 1 {
			return fail(cl.InvalidDevice, "a semaphore belongs to exactly one device")
		}
	case cl.SemaphoreExportHandleTypesKHR:
		r.export = len(values) > 0
		if len(values) > 1 {
			return fail(cl.InvalidValue, "a semaphore exports at most one type of handle")
		}
		if r.export {
			return checkProperty(values[0] == uint64(cl.SemaphoreHandleOpaqueFDKHR), cl.InvalidProperty, name, values[0])
		}
	case cl.SemaphoreHandleOpaqueFDKHR:
		r.imported = values
	default:
		return unknownProperty(cl.InvalidProperty, name)
	}
	return nil
}

func (s *semaphore) configure(r *semaphoreRequest) (err error) {
	s.device, s.exportable = s.context.devices[0], r.export
	switch {
	case !r.typed:
		return fail(cl.InvalidValue, "sema_props lacks CL_SEMAPHORE_TYPE_KHR")
	case r.export && r.imported != nil:
		return fail(cl.InvalidOperation, "an imported semaphore cannot be exported")
	case r.devices != nil:
		s.device, err = s.context.member(deviceID(r.devices[0]))
		if err != nil {
			return err
		}
	case len(s.context.devices) > 1:
		return fail(cl.InvalidProperty, "a context of several devices needs CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR")
	}
	switch {
	case r.export:
		s.file, err = newSemaphoreFile()
	case r.imported != nil:
		s.file, err = importSemaphoreFile(int(int32(r.imported[0])))
	default:
		s.core = s.context.core.NewSemaphore()
	}
	return err
}

func clCreateSemaphoreWithPropertiesKHR(context contextID, semaProps properties) (semaphoreID, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	var r semaphoreRequest
	if err := r.read(semaProps); err != nil {
		return 0, err
	}
	s := &semaphore{context: c}
	if err := s.configure(&r); err != nil {
		return 0, err
	}
	s.properties = semaProps.prefix(r.words + 1)
	c.retainInternal()
	return published[semaphoreID](s)
}

// semaphores resolves a command's semaphores, and separates the core's from the external ones.
func (q *queue) semaphores(ids list[semaphoreID]) (own []*core.Semaphore, external []*semaphore, err error) {
	if ids.empty() {
		return nil, nil, emptyList("sema_objects")
	}
	for _, id := range ids.items() {
		s, err := id.get()
		switch {
		case err != nil:
			return nil, nil, err
		case s.device != q.device:
			return nil, nil, fail(cl.InvalidCommandQueue, "the semaphore belongs to another device")
		case s.context != q.context:
			return nil, nil, q.context.owns(s.context, "the semaphore")
		case s.core != nil:
			own = append(own, s.core)
		default:
			external = append(external, s)
		}
	}
	return own, external, nil
}

func (id queueID) enqueueOnSemaphores(kind cl.Enum, ids list[semaphoreID], order ordering, onFile func(semaphoreFile) error,
	submit func(*core.Queue, []*core.Semaphore, core.Submission) (*core.Event, error)) error {
	q, err := id.get()
	if err != nil {
		return err
	}
	own, external, err := q.semaphores(ids)
	if err != nil {
		return err
	}
	after, err := q.context.waitList(nil, order.wait)
	if err != nil {
		return err
	}
	if err := checkNoneFailed(after); err != nil {
		return err
	}
	if external != nil {
		first, err := q.enqueueOnFiles(external, onFile, after)
		if err != nil {
			return err
		}
		after = []*core.Event{first}
	}
	inner, err := submit(q.core, own, core.Submission{After: after, Event: order.event != nil})
	if err != nil || inner == nil {
		return err
	}
	return q.returnEvent(inner, kind, order.event)
}

func checkNoneFailed(events []*core.Event) error {
	for i, e := range events {
		if _, cause := e.Status(); cause != nil {
			return fail(cl.ExecStatusErrorForEventsInWaitList, "event %d failed: %v", i, cause)
		}
	}
	return nil
}

// A binary semaphore ignores sema_payload_list.

func clEnqueueWaitSemaphoresKHR(commandQueue queueID, semaObjects list[semaphoreID], semaPayloadList *uint64, events ordering) error {
	return commandQueue.enqueueOnSemaphores(cl.CommandSemaphoreWaitKHR, semaObjects, events, semaphoreFile.wait, (*core.Queue).Await)
}

func clEnqueueSignalSemaphoresKHR(commandQueue queueID, semaObjects list[semaphoreID], semaPayloadList *uint64, events ordering) error {
	return commandQueue.enqueueOnSemaphores(cl.CommandSemaphoreSignalKHR, semaObjects, events, semaphoreFile.signal, (*core.Queue).Signal)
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
	{cl.SemaphorePayloadKHR, func(s *semaphore) value { return uint64Of(when(s.signalled(), 1)) }},
	{cl.SemaphoreExportableKHR, func(s *semaphore) value { return boolOf(s.exportable) }},
	{cl.SemaphoreExportHandleTypesKHR, func(s *semaphore) value { return when(s.exportable, semaphoreHandleTypes(s)) }},
	{cl.SemaphoreDeviceHandleListKHR, func(s *semaphore) value { return uint64Of(s.device.handle) }},
}

func clGetSemaphoreInfoKHR(semaObject semaphoreID, paramName cl.Enum, paramValue reply) error {
	s, err := semaObject.get()
	if err != nil {
		return err
	}
	return semaphoreInfo.query(s, paramName, paramValue)
}
