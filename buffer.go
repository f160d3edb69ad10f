package heddle

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/core"
)

// Buffer is an array in a device's memory. T is a number, an array such as [4]float32 for a
// vector, or a struct of those that is laid out as the kernel's. A kernel takes a Buffer[byte]
// for a pointer of any type.
type Buffer[T any] struct {
	queue  *Queue
	mem    *core.Mem
	length int
}

// NewBuffer makes a buffer of n zero values.
func NewBuffer[T any](q *Queue, n int) (*Buffer[T], error) {
	b, err := newBuffer[T](q, n, nil)
	if err != nil {
		return nil, err
	}
	fill := func() (*core.Command, error) {
		return q.queue.Fill(core.Place{Mem: b.mem}, core.Linear(b.mem.Size()), []byte{0})
	}
	if _, err := q.enqueue(fill, b.mem); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// BufferOf makes a buffer that holds a copy of values.
func BufferOf[T any](q *Queue, values []T) (*Buffer[T], error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	return newBuffer[T](q, len(values), pin(&pinner, values))
}

func newBuffer[T any](q *Queue, n int, initial unsafe.Pointer) (*Buffer[T], error) {
	t := reflect.TypeFor[T]()
	if !isPlain(t) {
		return nil, fmt.Errorf("a buffer cannot hold %v: it takes numbers, and arrays and structs of them", t)
	}
	if most := q.device.MaxBuffer / int(t.Size()); n < 1 || n > most {
		return nil, fmt.Errorf("a buffer of %v holds 1 to %d values on this device, not %d", t, most, n)
	}
	mem, err := adopt(q, func() (*core.Mem, error) {
		return q.queue.Context().NewBuffer(core.BufferOptions{Size: uint64(n) * uint64(t.Size()), Copy: initial})
	})
	if err != nil {
		return nil, err
	}
	return &Buffer[T]{queue: q, mem: mem, length: n}, nil
}

// Len returns the number of values.
func (b *Buffer[T]) Len() int { return b.length }

// Read returns all the values, once the commands before it have ended.
func (b *Buffer[T]) Read(ctx context.Context) ([]T, error) {
	values := make([]T, b.length)
	if err := b.ReadAt(ctx, values, 0); err != nil {
		return nil, err
	}
	return values, nil
}

// ReadAt fills values from an index on, once the commands before it have ended.
func (b *Buffer[T]) ReadAt(ctx context.Context, values []T, index int) error {
	return b.transfer(ctx, values, index, b.queue.queue.Copy)
}

// WriteAt stores values from an index on, once the commands before it have ended.
func (b *Buffer[T]) WriteAt(ctx context.Context, values []T, index int) error {
	return b.transfer(ctx, values, index, func(host, own core.Place, extent core.Extent) (*core.Command, error) {
		return b.queue.queue.Copy(own, host, extent)
	})
}

func (b *Buffer[T]) transfer(ctx context.Context, values []T, index int,
	move func(host, own core.Place, extent core.Extent) (*core.Command, error),
) error {
	if index < 0 || index > b.length-len(values) {
		return fmt.Errorf("%d values at index %d do not fit in a buffer of %d", len(values), index, b.length)
	}
	// The copy must not outlast this call, so only the wait before it can be cancelled.
	if err := b.queue.Wait(ctx); err != nil || len(values) == 0 {
		return err
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	each := uint64(unsafe.Sizeof(values[0]))
	host, own := core.Place{Host: pin(&pinner, values)}, core.Place{Mem: b.mem, Offset: uint64(index) * each}
	event, err := b.queue.enqueue(func() (*core.Command, error) {
		return move(host, own, core.Linear(uint64(len(values))*each))
	}, b.mem)
	if err != nil {
		return err
	}
	return event.event.Wait()
}

// Close frees the buffer, once the commands that use it have ended.
func (b *Buffer[T]) Close() { b.queue.release(b.mem) }

// pin returns the address of values, which stays valid for other threads until Unpin.
func pin[T any](pinner *runtime.Pinner, values []T) unsafe.Pointer {
	if len(values) == 0 {
		return nil
	}
	pinner.Pin(&values[0])
	return unsafe.Pointer(&values[0])
}

// anyBuffer is a Buffer of any type.
type anyBuffer interface {
	parts() (queue *Queue, mem *core.Mem, element reflect.Type)
}

func (b *Buffer[T]) parts() (*Queue, *core.Mem, reflect.Type) {
	if b == nil {
		return nil, nil, reflect.TypeFor[T]()
	}
	return b.queue, b.mem, reflect.TypeFor[T]()
}
