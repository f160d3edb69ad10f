package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// checkOrder only validates the sync points: commands run in the order of their recording.
func (b *commandBuffer) checkOrder(on queueID, order recording) error {
	if on != 0 {
		return fail(cl.InvalidCommandQueue, "command_queue must be NULL")
	}
	if !order.wait.consistent() {
		return inconsistent(cl.InvalidSyncPointWaitListKHR, "sync_point_wait_list")
	}
	for _, point := range order.wait.items() {
		if point == 0 || point > b.commands {
			return fail(cl.InvalidSyncPointWaitListKHR, "%d is no sync point of this command-buffer", point)
		}
	}
	return nil
}

// add needs commandBuffer.mu.
func (b *commandBuffer) add(command *core.Command, order recording) (index int, err error) {
	index, err = b.core.Add(command)
	if err == nil {
		b.commands++
		store(order.syncPoint, b.commands)
	}
	return index, err
}

// record does what all clCommand calls share, except for launches, which can be updated later.
func (id commandBufferID) record(on queueID, props properties, order recording, prepare preparer) error {
	return id.whileRecording(func(b *commandBuffer) error {
		if err := b.checkOrder(on, order); err != nil {
			return err
		}
		if len(props.pairs()) > 1 || order.mutableHandle != nil {
			return fail(cl.InvalidValue, "only a kernel takes properties or a mutable_handle")
		}
		command, err := prepare(b.queue)
		if err == nil {
			_, err = b.add(command, order)
		}
		return err
	})
}

func clCommandBarrierWithWaitListKHR(commandBuffer commandBufferID, commandQueue queueID, properties properties, syncPoints recording) error {
	return commandBuffer.record(commandQueue, properties, syncPoints, (*queue).marker)
}

func clCommandCopyBufferKHR(commandBuffer commandBufferID, commandQueue queueID, properties properties,
	srcBuffer, dstBuffer memID, srcOffset, dstOffset, size uint64, syncPoints recording) error {
	return commandBuffer.record(commandQueue, properties, syncPoints, func(q *queue) (*core.Command, error) {
		return q.copyBuffer(srcBuffer, dstBuffer, srcOffset, dstOffset, size)
	})
}

func clCommandCopyBufferRectKHR(commandBuffer commandBufferID, commandQueue queueID, properties properties,
	srcBuffer, dstBuffer memID, srcOrigin, dstOrigin, region *triple,
	srcRowPitch, srcSlicePitch, dstRowPitch, dstSlicePitch uint64, syncPoints recording) error {
	return commandBuffer.record(commandQueue, properties, syncPoints, func(q *queue) (*core.Command, error) {
		return q.copyRect(srcBuffer, dstBuffer, rect{srcOrigin, srcRowPitch, srcSlicePitch}, rect{dstOrigin, dstRowPitch, dstSlicePitch}, region)
	})
}

func clCommandCopyBufferToImageKHR(commandBuffer commandBufferID, commandQueue queueID, properties properties,
	srcBuffer, dstImage memID, srcOffset uint64, dstOrigin, region *triple, syncPoints recording) error {
	return commandBuffer.record(commandQueue, properties, syncPoints, func(q *queue) (*core.Command, error) {
		return q.copyPixels(dstImage, srcBuffer, fromHost, dstOrigin, region, srcOffset)
	})
}

func clCommandCopyImageKHR(commandBuffer commandBufferID, commandQueue queueID, properties properties,
	srcImage, dstImage memID, srcOrigin, dstOrigin, region *triple, syncPoints recording) error {
	return commandBuffer.record(commandQueue, properties, syncPoints, func(q *queue) (*core.Command, error) {
		return q.copyImage(srcImage, dstImage, srcOrigin, dstOrigin, region)
	})
}

func clCommandCopyImageToBufferKHR(commandBuffer commandBufferID, commandQueue queueID, properties properties,
	srcImage, dstBuffer memID, srcOrigin, region *triple, dstOffset uint64, syncPoints recording) error {
	return commandBuffer.record(commandQueue, properties, syncPoints, func(q *queue) (*core.Command, error) {
		return q.copyPixels(srcImage, dstBuffer, toHost, srcOrigin, region, dstOffset)
	})
}

func clCommandFillBufferKHR(commandBuffer commandBufferID, commandQueue queueID, properties properties,
	buffer memID, pattern address, patternSize, offset, size uint64, syncPoints recording) error {
	return commandBuffer.record(commandQueue, properties, syncPoints, func(q *queue) (*core.Command, error) {
		return q.fillBuffer(buffer, pattern, patternSize, offset, size)
	})
}

func clCommandFillImageKHR(commandBuffer commandBufferID, commandQueue queueID, properties properties,
	image memID, fillColor address, origin, region *triple, syncPoints recording) error {
	return commandBuffer.record(commandQueue, properties, syncPoints, func(q *queue) (*core.Command, error) {
		return q.fillImage(image, fillColor, origin, region)
	})
}

func clCommandSVMMemcpyKHR(commandBuffer commandBufferID, commandQueue queueID, properties properties,
	dstPtr, srcPtr address, size uint64, syncPoints recording) error {
	return commandBuffer.record(commandQueue, properties, syncPoints, func(q *queue) (*core.Command, error) {
		return q.copyPointers(dstPtr, srcPtr, size)
	})
}

func clCommandSVMMemFillKHR(commandBuffer commandBufferID, commandQueue queueID, properties properties,
	svmPtr, pattern address, patternSize, size uint64, syncPoints recording) error {
	return commandBuffer.record(commandQueue, properties, syncPoints, func(q *queue) (*core.Command, error) {
		return q.fillPointerFrom(svmPtr, pattern, patternSize, size)
	})
}
