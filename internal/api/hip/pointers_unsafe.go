package hip

import (
	"reflect"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The application's pointers are integers here, because Go's runtime cannot bear such junk as 0x1 in its own.
type (
	address            uintptr
	constAddress       = address
	constDevicePointer = address
	cString            uintptr

	// pointer and constPointer may be null.
	pointer[T any]      uintptr
	constPointer[T any] = pointer[T]
	// in and out are not null.
	in[T any]  = pointer[T]
	out[T any] = pointer[T]
)

// C's types, where the prototypes need their names.
type (
	size_t   = uint64
	uint64_t = uint64
	char     = byte
	dim3     struct{ x, y, z uint32 }
)

// nullPage is the panic for an address at which the runtime's own would not say where it was.
type nullPage uintptr

func (p nullPage) Addr() uintptr { return uintptr(p) }

func (a address) raw() unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&a)) }

func (a address) plus(offset uint64) address { return a + address(offset) }

func (a address) bytes(size uint64) []byte { return pointer[byte](a).list(size) }

// addressOf is for items that the caller keeps alive. It makes the compiler put them on the heap, since a stack may move.
func addressOf[T any](items []T) address {
	start := unsafe.Pointer(unsafe.SliceData(items))
	if escape.never {
		escape.sink = start
	}
	return address(start)
}

var escape struct {
	never bool
	sink  unsafe.Pointer
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

func (p pointer[T]) target() *T {
	const pageBytes = 4096
	if p < pageBytes || int64(p) < 0 || p>>56 != 0 {
		panic(nullPage(p))
	}
	return (*T)(address(p).raw())
}

func (p pointer[T]) get() T { return *p.target() }

// set does nothing with a null pointer.
func (p pointer[T]) set(value T) {
	if p != 0 {
		*p.target() = value
	}
}

// give is set for the last statement of an entry point.
func (p pointer[T]) give(value T) error {
	p.set(value)
	return nil
}

func (p pointer[T]) list(count uint64) []T {
	const most = 1 << 40
	if count == 0 {
		return nil
	} else if count > most {
		panic(nullPage(p))
	}
	return unsafe.Slice(p.target(), count)
}

// item is for the trace.
func (p pointer[T]) item(i int) reflect.Value {
	return reflect.ValueOf(&p.list(uint64(i) + 1)[i]).Elem()
}

func (s cString) text() string {
	if s == 0 {
		return ""
	}
	return unix.BytePtrToString(pointer[byte](s).target())
}

// putText copies as much as fits, and a terminator.
func putText(to []char, text string) {
	if len(to) > 0 {
		to[copy(to[:len(to)-1], text)] = 0
	}
}

// readable lets reflection see a field that is not exported.
func readable(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

func (s *symbol) frameValue(frame unsafe.Pointer) reflect.Value {
	if frame == nil {
		return reflect.ValueOf(struct{}{})
	}
	return reflect.NewAt(reflect.TypeOf(s.frame).Elem(), frame).Elem()
}

func truth[T int32 | uint32](b bool) T {
	if b {
		return 1
	}
	return 0
}
