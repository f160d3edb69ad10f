package opencl

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Frame holds the arguments of a call, one word each. Only as many exist as the call has.
type Frame [20]uintptr

// arg reads the argument that starts at a word.
func arg[T any](f *Frame, word int) T { return *(*T)(unsafe.Pointer(&f[word])) }

func asWord[T ~uintptr](result T, err error) (uintptr, error) { return uintptr(result), err }

// address is a pointer that Go only passes on. It may hold any value.
type address uintptr

func (a address) pointer() unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&a)) }

// bareAddress is the result of a function that has no errcode_ret.
type bareAddress uintptr

// boolean is cl_bool.
type boolean uint32

// cString is a terminated string, or NULL.
type cString struct{ first *byte }

func (s cString) isNull() bool { return s.first == nil }

// text copies the string. NULL gives "".
func (s cString) text() string { return unix.BytePtrToString(s.first) }

func (s cString) length() uint64 {
	var n uint64
	for *(*byte)(unsafe.Add(unsafe.Pointer(s.first), n)) != 0 {
		n++
	}
	return n
}

// list stands for a count and the array that follows it.
type list[T any] struct {
	count uint32
	first *T
}

// consistent reports whether the array is NULL exactly when the count is zero.
func (l list[T]) consistent() bool { return (l.count == 0) == (l.first == nil) }

func (l list[T]) empty() bool { return l.count == 0 || l.first == nil }

func (l list[T]) items() []T { return view(l.first, int(l.count)) }

// results stands for the capacity of an array, the array, and the place for the full count.
type results[T any] struct {
	list[T]
	countRet *uint32
}

// write gives as many values as fit.
func (r results[T]) write(values []T) {
	copy(r.items(), values)
	store(r.countRet, uint32(len(values)))
}

// callback stands for a function of the application and its user_data.
type callback struct{ function, userData address }

// reply stands for param_value_size, param_value and param_value_size_ret.
type reply struct {
	size    uint64
	value   *byte
	sizeRet *uint64
}

// ordering stands for a command's wait list and the place for its event.
type ordering struct {
	wait  list[eventID]
	event *eventID
}

// recording stands for a recorded command's wait list, and the places for its sync point and its handle.
type recording struct {
	wait          list[uint32]
	syncPoint     *uint32
	mutableHandle *dispatchID
}

// properties is a list of names and values that ends with a zero name, or NULL.
type properties struct{ first *uint64 }

// pairs copies a list in which each name has one value, with its terminator.
func (p properties) pairs() []uint64 {
	if p.first == nil {
		return nil
	}
	n := 0
	for p.at(n) != 0 {
		n += 2
	}
	return p.prefix(n + 1)
}

func (p properties) at(i int) uint64 { return view(p.first, i+1)[i] }

func (p properties) prefix(n int) []uint64 { return append([]uint64(nil), view(p.first, n)...) }

// view returns the application's array; nil for NULL.
func view[T any](first *T, n int) []T {
	if first == nil {
		return nil
	}
	return unsafe.Slice(first, n)
}

// store writes through a pointer that may be NULL.
func store[T any](to *T, value T) {
	if to != nil {
		*to = value
	}
}

// pointerTo reinterprets an address.
func pointerTo[T any](a address) *T { return (*T)(a.pointer()) }

func addressOf[T any](p *T) address { return address(unsafe.Pointer(p)) }

// addressOfFirst returns NULL for a nil slice.
func addressOfFirst[T any](values []T) address { return addressOf(unsafe.SliceData(values)) }

// bytesAt returns the application's memory; nil for NULL.
func bytesAt(a address, size uint64) []byte { return view(pointerTo[byte](a), int(size)) }

// bytesOf returns the memory of some values.
func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// reserveWords maps zeroed memory that takes up room only once it is written.
func reserveWords(n int) ([]uintptr, error) {
	memory, err := unix.Mmap(-1, 0, n*wordSize, unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*uintptr)(unsafe.Pointer(&memory[0])), n), nil
}

const wordSize = 8
