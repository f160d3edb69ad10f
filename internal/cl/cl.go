// Package cl holds the numbers of the OpenCL API and their names.
//
// The comment beside a constant is its name in C. `go generate ./internal/api/opencl`
// collects those comments into names_gen.go.
package cl

import (
	"fmt"
	"strings"
)

// Code is the result of a call.
type Code int32

// Enum is a query name, a property name or an enumerated value. The API gives
// all of these distinct numbers.
type Enum uint32

// The bit fields that applications pass in.
type (
	// DeviceTypeBits is cl_device_type.
	DeviceTypeBits uint64
	// QueueBits is cl_command_queue_properties.
	QueueBits uint64
	// MemBits is cl_mem_flags and cl_svm_mem_flags.
	MemBits uint64
	// MigrateBits is cl_mem_migration_flags.
	MigrateBits uint64
	// MapBits is cl_map_flags.
	MapBits uint64
)

func (c Code) String() string           { return nameOf(c, codeNames, "%d") }
func (e Enum) String() string           { return nameOf(e, enumNames, "%#x") }
func (b DeviceTypeBits) String() string { return namesOf(b, deviceTypeBitsNames) }
func (b QueueBits) String() string      { return namesOf(b, queueBitsNames) }
func (b MemBits) String() string        { return namesOf(b, memBitsNames) }
func (b MigrateBits) String() string    { return namesOf(b, migrateBitsNames) }
func (b MapBits) String() string        { return namesOf(b, mapBitsNames) }

// Version packs a version number as cl_version does.
func Version(major, minor, patch uint32) uint32 { return major<<22 | minor<<12 | patch }

type named[T any] struct {
	value T
	name  string
}

func nameOf[T ~int32 | ~uint32](value T, names []named[T], otherwise string) string {
	for _, n := range names {
		if n.value == value {
			return n.name
		}
	}
	return fmt.Sprintf(otherwise, int64(value))
}

func namesOf[T ~uint64](bits T, names []named[T]) string {
	var parts []string
	rest := bits
	for _, n := range names {
		if n.value == bits {
			return n.name
		}
		if rest&n.value == n.value {
			parts = append(parts, n.name)
			rest &^= n.value
		}
	}
	if rest != 0 {
		parts = append(parts, fmt.Sprintf("%#x", uint64(rest)))
	}
	if parts == nil {
		return "0"
	}
	return strings.Join(parts, "|")
}
