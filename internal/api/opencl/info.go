package opencl

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/cl"
)

// value is the answer to a query, as C lays it out.
type value []byte

// infoTable answers the queries about a T. A new query is one row. It is a slice and not a map,
// so that it costs nothing when the library is loaded.
type infoTable[T any] []struct {
	name cl.Enum
	get  func(T) value
}

// find returns nil for a query that the table lacks.
func (t infoTable[T]) find(name cl.Enum) func(T) value {
	for _, row := range t {
		if row.name == name {
			return row.get
		}
	}
	return nil
}

func (t infoTable[T]) query(subject T, name cl.Enum, out reply) error {
	if get := t.find(name); get != nil {
		return out.write(get(subject))
	}
	return unknownQuery(name)
}

func unknownQuery(name cl.Enum) error {
	return fail(cl.InvalidValue, "param_name %v is not a query that this object answers", name)
}

func (r reply) write(v value) error {
	if err := r.announce(len(v)); err != nil {
		return err
	}
	copy(view(r.value, len(v)), v)
	return nil
}

// announce checks that an answer of that size fits, and reports the size.
func (r reply) announce(size int) error {
	if r.value != nil && r.size < uint64(size) {
		return fail(cl.InvalidValue, "param_value_size is %d, but the answer takes %d bytes", r.size, size)
	}
	store(r.sizeRet, uint64(size))
	return nil
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64 | ~uintptr
}

// uint32Of is a cl_uint, a cl_int or an enumeration.
func uint32Of[T integer](n T) value { return bytesOf([]uint32{uint32(n)}) }

// uint64Of is a cl_ulong, a size_t, a bit field, a handle or a pointer.
func uint64Of[T integer](n T) value { return bytesOf([]uint64{uint64(n)}) }

func boolOf(b bool) value { return uint32Of(when(b, 1)) }

func stringOf(s string) value { return append(value(s), 0) }

// when returns v if the condition holds, and else the zero value.
func when[T any](condition bool, v T) T {
	if condition {
		return v
	}
	var zero T
	return zero
}

// A versioned is a name with a cl_version.
type versioned struct {
	name    string
	version uint32
}

// versionsOf is an array of cl_name_version.
func versionsOf(items []versioned) value {
	type nameVersion struct {
		version uint32
		name    [64]byte
	}
	rows := make([]nameVersion, len(items))
	for i, item := range items {
		rows[i].version = item.version
		copy(rows[i].name[:63], item.name)
	}
	return bytesOf(rows)
}

func namesOf(items []versioned, separator string) value {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.name
	}
	return stringOf(strings.Join(names, separator))
}
