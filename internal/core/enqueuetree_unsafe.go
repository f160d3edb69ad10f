package core

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

var errDamaged = errors.New("a kernel has overwritten the memory of its device-side queue")

// spareTreeMemory was last used by a checked launch that enqueued nothing, so its events are unused.
var spareTreeMemory atomic.Pointer[abi.EnqueueTree]

// mapTreeMemory returns memory that costs only the pages that are touched.
func mapTreeMemory() (*abi.EnqueueTree, error) {
	if shared := spareTreeMemory.Swap(nil); shared != nil {
		return shared, nil
	}
	memory, err := unix.MmapPtr(-1, 0, nil, unsafe.Sizeof(abi.EnqueueTree{}), unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("%w: for a device-side queue: %w", device.ErrOutOfMemory, err)
	}
	return (*abi.EnqueueTree)(memory), nil
}

func unmapTreeMemory(shared *abi.EnqueueTree, untouched bool) {
	if !untouched || !spareTreeMemory.CompareAndSwap(nil, shared) {
		_ = unix.MunmapPtr(unsafe.Pointer(shared), unsafe.Sizeof(*shared)) // Unmapping a whole mapping cannot fail.
	}
}

func (t *enqueueTree) address() uint64        { return addressOf(unsafe.Pointer(t.shared)) }
func (t *enqueueTree) recordsAddress() uint64 { return addressOf(unsafe.Pointer(&t.shared.Records)) }

// A record is a copy of an abi.Record and of what follows it.
type record struct {
	abi.Record
	waits, locals []uint64
	captures      []byte // padded
}

const recordHeadBytes = uint64(unsafe.Sizeof(abi.Record{}))

func (r *record) bytes() uint64 {
	return recordHeadBytes + 8*(uint64(r.Waits)+uint64(r.Locals)+(uint64(r.CaptureBytes)+7)/8)
}

// eachRecord reads the records from an offset on. It validates each, since a kernel can write anywhere.
func (t *enqueueTree) eachRecord(first uint64, visit func(record)) error {
	if t.shared.Used < first || t.shared.Used > abi.EnqueueTreeRecordBytes {
		return errDamaged
	}
	for rest := t.shared.Records[first:t.shared.Used]; len(rest) > 0; {
		if uint64(len(rest)) < recordHeadBytes {
			return errDamaged
		}
		r := record{Record: *(*abi.Record)(unsafe.Pointer(&rest[0]))}
		if uint64(len(rest)) < r.bytes() || r.Event > abi.EnqueueTreeEvents {
			return errDamaged
		}
		tail := bytes.Clone(rest[recordHeadBytes:r.bytes()])
		words := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(tail))), r.Waits+r.Locals)
		r.waits, r.locals, r.captures = words[:r.Waits], words[r.Waits:], tail[8*len(words):]
		if slices.ContainsFunc(r.waits, func(index uint64) bool { return index >= abi.EnqueueTreeEvents }) {
			return errDamaged
		}
		visit(r)
		rest = rest[r.bytes():]
	}
	return nil
}
