package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// rangeOf reads the arrays of a launch. Without global sizes the range is empty.
func rangeOf(dims uint32, offset, global, local *uint64) (core.Range, error) {
	r := core.Range{Dims: dims}
	if dims < 1 || dims > 3 {
		return r, fail(cl.InvalidWorkDimension, "work_dim is %d; it must be 1, 2 or 3", dims)
	}
	for i, size := range view(global, int(dims)) {
		r.Global[i] = size
	}
	for i, start := range view(offset, int(dims)) {
		r.Offset[i] = start
	}
	for i, size := range view(local, int(dims)) {
		if size == 0 {
			return r, fail(cl.InvalidWorkGroupSize, "local_work_size[%d] is 0", i)
		}
		r.Local[i] = size
	}
	return r, nil
}

func (q *queue) launch(id kernelID, dims uint32, offset, global, local *uint64) (*core.Command, error) {
	k, err := id.get()
	if err != nil {
		return nil, err
	}
	r, err := rangeOf(dims, offset, global, local)
	if err != nil {
		return nil, err
	}
	if tracing.Wants("clEnqueueNDRangeKernel") {
		traceLaunch(k.core, r)
	}
	return q.core.Launch(k.core, r)
}

func clEnqueueNDRangeKernel(commandQueue queueID, kernel kernelID, workDim uint32,
	globalWorkOffset, globalWorkSize, localWorkSize *uint64, events ordering) error {
	return commandQueue.enqueue(cl.CommandNDRangeKernel, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.launch(kernel, workDim, globalWorkOffset, globalWorkSize, localWorkSize)
	})
}

func clEnqueueTask(commandQueue queueID, kernel kernelID, events ordering) error {
	return commandQueue.enqueue(cl.CommandTask, nonBlocking, events, func(q *queue) (*core.Command, error) {
		one := uint64(1)
		return q.launch(kernel, 1, nil, &one, &one)
	})
}

func clGetKernelSuggestedLocalWorkSize(commandQueue queueID, kernel kernelID, workDim uint32,
	globalWorkOffset, globalWorkSize, suggestedLocalWorkSize *uint64) error {
	q, err := commandQueue.get()
	if err != nil {
		return err
	}
	k, err := kernel.get()
	if err != nil {
		return err
	}
	r, err := rangeOf(workDim, globalWorkOffset, globalWorkSize, nil)
	if err != nil {
		return err
	}
	if suggestedLocalWorkSize == nil {
		return isNull("suggested_local_work_size")
	}
	local, err := q.core.SuggestLocalSize(k.core, r)
	if err == nil {
		copy(view(suggestedLocalWorkSize, int(workDim)), local[:])
	}
	return err
}

func clGetKernelSuggestedLocalWorkSizeKHR(commandQueue queueID, kernel kernelID, workDim uint32,
	globalWorkOffset, globalWorkSize, suggestedLocalWorkSize *uint64) error {
	return clGetKernelSuggestedLocalWorkSize(commandQueue, kernel, workDim, globalWorkOffset, globalWorkSize, suggestedLocalWorkSize)
}
