package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

func (d *computeDevice) hasConcurrentDispatch() bool { return d.has("cl_intel_concurrent_dispatch") }

func (c *context) setDispatchType(k *core.Kernel, size uint64, data address) error {
	if size != 4 || data == 0 || *pointerTo[uint32](data) > cl.DispatchTypeConcurrent {
		return fail(cl.InvalidValue, "the dispatch type must be a cl_uint: 0 for the default, or 1 for concurrent")
	}
	if err := c.require((*computeDevice).hasConcurrentDispatch, "concurrent dispatch"); err != nil {
		return err
	}
	k.SetConcurrent(*pointerTo[uint32](data) == cl.DispatchTypeConcurrent)
	return nil
}

func clGetKernelMaxConcurrentWorkGroupCountINTEL(commandQueue queueID, kernel kernelID, workDim uint32,
	globalWorkOffset, localWorkSize, maxWorkGroupCount *uint64) error {
	q, err := commandQueue.get()
	if err != nil {
		return err
	}
	k, err := kernel.get()
	if err != nil {
		return err
	}
	r, err := rangeOf(workDim, globalWorkOffset, nil, localWorkSize)
	switch {
	case err != nil:
		return err
	case !q.device.hasConcurrentDispatch():
		return fail(cl.InvalidOperation, "the device has no concurrent dispatch")
	case localWorkSize == nil:
		return fail(cl.InvalidWorkGroupSize, "local_work_size is NULL")
	case maxWorkGroupCount == nil:
		return isNull("max_work_group_count")
	}
	count, err := q.core.ConcurrentGroups(k.core, r)
	if err == nil {
		*maxWorkGroupCount = count
	}
	return err
}
