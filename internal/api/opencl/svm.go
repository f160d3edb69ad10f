package opencl

import (
	"runtime"
	"slices"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

func (d *computeDevice) svmCapabilities() uint64 {
	if d.info.HostMemory {
		return cl.DeviceSVMCoarseGrainBuffer | cl.DeviceSVMFineGrainBuffer | cl.DeviceSVMFineGrainSystem |
			when(d.has("__opencl_c_atomic_scope_all_devices"), uint64(cl.DeviceSVMAtomics))
	}
	_, mirrors := d.core.(device.Mirroring)
	return when(mirrors, uint64(cl.DeviceSVMCoarseGrainBuffer))
}

func (d *computeDevice) hasSVM() bool { return d.svmCapabilities() != 0 }

func (c *context) isSVM(a address) bool {
	m, _ := c.core.FindShared(a.pointer())
	return m != nil
}

func (c *context) checkSVMFlags(flags cl.MemBits) error {
	const sharingBits = cl.MemSVMFineGrainBuffer | cl.MemSVMAtomics
	if flags&^(kernelAccessBits|sharingBits) != 0 || flags&sharingBits == cl.MemSVMAtomics {
		return fail(cl.InvalidValue, "%v is not a valid set of SVM flags", flags)
	}
	if err := checkMemFlags(flags &^ sharingBits); err != nil {
		return err
	}
	needed := uint64(cl.DeviceSVMCoarseGrainBuffer |
		when(flags&cl.MemSVMFineGrainBuffer != 0, cl.DeviceSVMFineGrainBuffer) |
		when(flags&cl.MemSVMAtomics != 0, cl.DeviceSVMAtomics))
	return c.require(func(d *computeDevice) bool { return d.svmCapabilities()&needed == needed }, "SVM with these flags")
}

func clSVMAlloc(context contextID, flags cl.MemBits, size uint64, alignment uint32) (bareAddress, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	if err := c.checkSVMFlags(flags); err != nil {
		return 0, err
	}
	base, err := c.allocate(&allocation{kind: cl.MemTypeSVMHEDDLE}, size, alignment, flags&cl.MemSVMFineGrainBuffer != 0)
	return bareAddress(base), err
}

func clSVMFree(context contextID, svmPointer address) error {
	c, err := context.get()
	if err != nil || svmPointer == 0 {
		return err
	}
	return c.core.FreeShared(svmPointer.pointer())
}

// enqueueSVM is enqueue for the commands that need a device with SVM.
func (id queueID) enqueueSVM(kind cl.Enum, blocking boolean, order ordering, prepare preparer) error {
	return id.enqueue(kind, blocking, order, func(q *queue) (*core.Command, error) {
		if !q.device.hasSVM() {
			return nil, fail(cl.InvalidOperation, "the device does not support shared memory")
		}
		return prepare(q)
	})
}

func clEnqueueSVMFree(commandQueue queueID, svmPointers list[address], pfnFreeFunc callback, events ordering) error {
	return commandQueue.enqueueSVM(cl.CommandSVMFree, nonBlocking, events, func(q *queue) (*core.Command, error) {
		if !svmPointers.consistent() {
			return nil, inconsistent(cl.InvalidValue, "svm_pointers")
		}
		pointers := slices.Clone(svmPointers.items())
		command := q.core.Call(func() error {
			if pfnFreeFunc.function != 0 {
				pfnFreeFunc.call(uintptr(commandQueue), uintptr(len(pointers)), uintptr(addressOfFirst(pointers)))
				runtime.KeepAlive(pointers)
				return nil
			}
			for _, p := range pointers {
				_ = q.context.core.FreeShared(p.pointer()) // NULL is allowed, and clSVMFree has no errors either
			}
			return nil
		})
		q.retainInternal() // the callback gets its handle
		command.OnRelease(q.releaseInternal)
		return command, nil
	})
}

func (q *queue) copyPointers(dst, src address, size uint64) (*core.Command, error) {
	if dst == 0 || src == 0 {
		return nil, isNull("dst_ptr or src_ptr")
	}
	if uint64(max(dst, src)-min(dst, src)) < size {
		return nil, core.ErrOverlap
	}
	c := q.context.core
	return q.core.Copy(c.PlaceOf(dst.pointer()), c.PlaceOf(src.pointer()), core.Linear(size))
}

func clEnqueueSVMMemcpy(commandQueue queueID, blockingCopy boolean, dstPtr, srcPtr address, size uint64, events ordering) error {
	return commandQueue.enqueueSVM(cl.CommandSVMMemcpy, blockingCopy, events, func(q *queue) (*core.Command, error) {
		return q.copyPointers(dstPtr, srcPtr, size)
	})
}

func (q *queue) fillPointer(dst address, pattern []byte, size uint64) (*core.Command, error) {
	if dst == 0 {
		return nil, isNull("the pointer to fill")
	}
	return q.core.Fill(q.context.core.PlaceOf(dst.pointer()), core.Linear(size), pattern)
}

func (q *queue) fillPointerFrom(dst, pattern address, patternSize, size uint64) (*core.Command, error) {
	bytes, err := fillPattern(pattern, patternSize, uint64(dst))
	if err != nil {
		return nil, err
	}
	return q.fillPointer(dst, bytes, size)
}

func clEnqueueSVMMemFill(commandQueue queueID, svmPtr, pattern address, patternSize, size uint64, events ordering) error {
	return commandQueue.enqueueSVM(cl.CommandSVMMemFill, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.fillPointerFrom(svmPtr, pattern, patternSize, size)
	})
}

// System memory is always where the host can see it, so commands on it only keep their place in the order.

func clEnqueueSVMMap(commandQueue queueID, blockingMap boolean, flags cl.MapBits, svmPtr address, size uint64, events ordering) error {
	return commandQueue.enqueueSVM(cl.CommandSVMMap, blockingMap, events, func(q *queue) (*core.Command, error) {
		mode, err := mapMode(flags)
		if err != nil {
			return nil, err
		}
		if svmPtr == 0 || size == 0 {
			return nil, fail(cl.InvalidValue, "svm_ptr is NULL, or size is 0")
		}
		m, offset := q.context.core.FindShared(svmPtr.pointer())
		if m == nil {
			return q.noOp()
		}
		command, _, err := q.core.Map(m, offset, size, mode)
		return command, err
	})
}

func clEnqueueSVMUnmap(commandQueue queueID, svmPtr address, events ordering) error {
	return commandQueue.enqueueSVM(cl.CommandSVMUnmap, nonBlocking, events, func(q *queue) (*core.Command, error) {
		if svmPtr == 0 {
			return nil, isNull("svm_ptr")
		}
		if m, _ := q.context.core.FindShared(svmPtr.pointer()); m != nil && m.MapCount() > 0 {
			return q.core.Unmap(m, svmPtr.pointer())
		}
		return q.noOp()
	})
}

// migratePointers moves whole allocations, so it discards content only if the ranges cover them whole.
func (q *queue) migratePointers(pointers []address, sizes []uint64, flags cl.MigrateBits) (*core.Command, error) {
	if err := checkMigrateFlags(flags); err != nil {
		return nil, err
	}
	discard := flags&cl.MigrateMemObjectContentUndefined != 0
	var objects []*core.Mem
	for i, p := range pointers {
		m, offset := q.context.core.FindShared(p.pointer())
		if m == nil {
			continue
		}
		if sizes != nil && sizes[i] != 0 {
			if sizes[i] > m.Size()-offset {
				return nil, fail(cl.InvalidValue, "%d bytes at %#x reach past the end of their allocation", sizes[i], p)
			}
			discard = discard && sizes[i] == m.Size()
		}
		objects = append(objects, m)
	}
	return q.core.Migrate(objects, flags&cl.MigrateMemObjectHost != 0, discard)
}

func clEnqueueSVMMigrateMem(commandQueue queueID, svmPointers list[address], sizes *uint64, flags cl.MigrateBits, events ordering) error {
	return commandQueue.enqueueSVM(cl.CommandSVMMigrateMem, nonBlocking, events, func(q *queue) (*core.Command, error) {
		if svmPointers.empty() || slices.Contains(svmPointers.items(), 0) {
			return nil, fail(cl.InvalidValue, "svm_pointers is NULL or empty, or holds NULL")
		}
		return q.migratePointers(svmPointers.items(), view(sizes, int(svmPointers.count)), flags)
	})
}

func clSetKernelArgSVMPointer(kernel kernelID, argIndex uint32, argValue address) error {
	k, err := kernel.get()
	if err != nil {
		return err
	}
	if err := k.program.context.require((*computeDevice).hasSVM, "shared memory"); err != nil {
		return err
	}
	return k.core.SetPointer(int(argIndex), argValue.pointer())
}
