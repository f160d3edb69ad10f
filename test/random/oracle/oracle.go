// Package oracle works out what a kernel must compute, by interpreting it as the OpenCL C specification
// says. It shares no code with Heddle's compiler, nor with clang or LLVM.
//
// It refuses a kernel whose behaviour is undefined, and follows values that are merely unspecified bit
// by bit, so that a test knows which bits of the output it may compare.
package oracle

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/test/random/syntax"
)

// Origin says how the host makes a Memory.
type Origin int

const (
	Buffer Origin = iota
	// Addressed is a buffer whose address on the device is known, by cl_ext_buffer_device_address.
	Addressed
	// Shared is coarse-grained shared virtual memory.
	Shared
	// Host is ordinary memory of the host, which OpenCL is not told about.
	Host
)

// IsBuffer reports whether the memory has a handle, and is not just a pointer.
func (o Origin) IsBuffer() bool { return o == Buffer || o == Addressed }

// Memory is a buffer, an image or an allocation, with what it holds before a launch.
type Memory struct {
	Name   string
	Origin Origin
	Data   []byte
	// Before and After count bytes around Data that no work-item may touch. They make a memory huge at no cost.
	Before, After int64
	ReadOnly      bool
	Pointers      []Pointer
	Image         *Image
}

// Pointer says that the eight bytes at offset At hold the address of a Memory's first byte.
type Pointer struct{ At, Memory int }

// Arg is a kernel's argument: a value if it has Bytes, else local memory if it has that, else a Memory.
type Arg struct {
	Bytes    []byte
	Pointers []Pointer
	Local    int
	Memory   int
	// Sampler says that Bytes hold a sampler's flags, as OpenCL C has them.
	Sampler bool
}

// Launch is one run of the kernel. Each starts from the memories' first contents.
type Launch struct {
	Offset, Global, Local []uint64
	Args                  []Arg
}

// Contents is a memory after a launch. Unknown marks the bits that OpenCL leaves open.
type Contents struct{ Data, Unknown []byte }

// Options are the choices that OpenCL leaves to a device, and how closely to look at the kernel.
type Options struct {
	SubGroupSize int
	// Backwards runs work-groups, sub-groups and work-items from the last to the first.
	Backwards bool
	// FindRaces refuses a kernel with a data race. It is several times slower.
	FindRaces bool
}

// ErrOverflow is among the reasons to refuse a kernel.
var ErrOverflow = errors.New("signed arithmetic overflows")

// refusal is what the interpreter panics with.
type refusal struct{ error }

func refuse(format string, args ...any) { panic(refusal{fmt.Errorf(format, args...)}) }

// Run returns the contents of each memory after a launch of the program's last function. Those of a
// read-only memory are empty.
func Run(unit *syntax.Node, memories []Memory, launch Launch, options Options) (after []Contents, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case refusal:
			after, err = nil, problem.error
		default:
			panic(problem)
		}
	}()
	m := newMachine(launch, options)
	after = make([]Contents, len(memories))
	for i, memory := range memories {
		o := &object{name: memory.Name, space: globalSpace, size: len(memory.Data), before: memory.Before, readOnly: memory.ReadOnly, image: memory.Image}
		o.Data = withPointers(memory.Data, memory.Pointers)
		if !memory.ReadOnly {
			o.Contents = Contents{slices.Clone(o.Data), make([]byte, o.size)}
			after[i] = o.Contents
		}
		m.add(o)
	}
	m.runGroups(compile(m, unit, launch.Args))
	return after, nil
}

func withPointers(data []byte, pointers []Pointer) []byte {
	if len(pointers) == 0 {
		return data
	}
	data = slices.Clone(data)
	for _, p := range pointers {
		binary.LittleEndian.PutUint64(data[p.At:], addressOf(p.Memory))
	}
	return data
}

// FirstDifference returns the first offset at which data differs in a specified bit, or -1.
func (c Contents) FirstDifference(data []byte) int {
	for i, want := range c.Data {
		if (want^data[i])&^c.Unknown[i] != 0 {
			return i
		}
	}
	return -1
}
