package heddle

import (
	"context"
	"errors"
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
	memory
	length int
}

// memory is what buffers and images have in common.
type memory struct {
	queue        *Queue // owns it
	mem          *core.Mem
	readOnlyView *core.Mem // of a buffer
	history      *history  // the same for a buffer and its images
}

// checkFor needs the mu of the queue's group.
func (m *memory) checkFor(q *Queue) error {
	if m.queue.group != q.group {
		return errors.New("it belongs to another queue, which was not opened with this one by OpenShared")
	}
	if !m.queue.owns(m.mem) {
		return ErrClosed
	}
	return nil
}

// NewBuffer makes a buffer of n zero values.
func NewBuffer[T any](q *Queue, n int) (*Buffer[T], error) {
	b, err := newBuffer[T](q, n, nil)
	if err != nil {
		return nil, err
	}
	fill := func(uses *[]use) (*core.Command, error) {
		*uses = []use{{b.history, true}}
		return q.queue.Fill(core.Place{Mem: b.mem}, core.Linear(b.mem.Size()), []byte{0})
	}
	if _, err := q.enqueue(submission{prepare: fill, needs: b.mem}); err != nil {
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
	size := uint64(n) * uint64(t.Size())
	mem, err := adopt(q, func() (*core.Mem, error) {
		return q.queue.Context().NewBuffer(core.BufferOptions{Size: size, Copy: initial})
	})
	if err != nil {
		return nil, err
	}
	view, err := adopt(q, func() (*core.Mem, error) { return mem.NewSubBuffer(0, size, true) })
	if err != nil {
		q.release(mem)
		return nil, err
	}
	return &Buffer[T]{memory{q, mem, view, new(history)}, n}, nil
}

// Len returns the number of values.
func (b *Buffer[T]) Len() int { return b.length }

// ReadOnly is a buffer as the argument for a const pointer, with the promise that the kernel does not
// cast the const away. Queues that share the buffer may then read it at the same time, and each
// device keeps its copy.
type ReadOnly struct{ buffer anyBuffer }

// ReadOnly returns the buffer as an argument that kernels only read.
func (b *Buffer[T]) ReadOnly() ReadOnly { return ReadOnly{b} }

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
	return b.transfer(ctx, values, index, false)
}

// WriteAt stores values from an index on, once the commands before it have ended.
func (b *Buffer[T]) WriteAt(ctx context.Context, values []T, index int) error {
	return b.transfer(ctx, values, index, true)
}

func (b *Buffer[T]) transfer(ctx context.Context, values []T, index int, writes bool) error {
	if index < 0 || index > b.length-len(values) {
		return fmt.Errorf("%d values at index %d do not fit in a buffer of %d", len(values), index, b.length)
	}
	// The copy must not outlast this call, so only the wait before it can be cancelled.
	if err := b.queue.wait(ctx, use{b.history, writes}); err != nil || len(values) == 0 {
		return err
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	each := uint64(unsafe.Sizeof(values[0]))
	to, from := core.Place{Host: pin(&pinner, values)}, core.Place{Mem: b.mem, Offset: uint64(index) * each}
	if writes {
		to, from = from, to
	}
	move := func(uses *[]use) (*core.Command, error) {
		*uses = []use{{b.history, writes}}
		return b.queue.queue.Copy(to, from, core.Linear(uint64(len(values))*each))
	}
	event, err := b.queue.enqueue(submission{Submission: core.Submission{Event: true}, prepare: move, needs: b.mem})
	if err != nil {
		return err
	}
	return event.Wait(context.WithoutCancel(ctx))
}

// Close frees the buffer, once the commands that use it have ended.
func (b *Buffer[T]) Close() {
	b.queue.release(b.mem)
	b.queue.release(b.readOnlyView)
}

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
	parts() (m *memory, element reflect.Type)
}

func (b *Buffer[T]) parts() (*memory, reflect.Type) {
	if b == nil || b.mem == nil {
		return nil, reflect.TypeFor[T]()
	}
	return &b.memory, reflect.TypeFor[T]()
}
