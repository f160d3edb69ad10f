package core

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// Kernel is an entry point of a program, with its arguments. It holds no
// references to them: a launch takes its own.
type Kernel struct {
	Owner any

	program     *Program
	description *abi.Kernel
	targets     []kernelTarget // the devices that have an executable
	// slots lists the arguments that a launch resolves: memory and local memory.
	slots []int

	mu         sync.Mutex
	block      []byte
	args       []argument
	unset      int
	concurrent bool
	indirect   bool // it may reach memory through pointers that are not arguments
}

type kernelTarget struct {
	device.Kernel
	device      device.Device
	loaded      *instance
	description *abi.Kernel
}

type argument struct {
	set        bool
	isPointer  bool
	mem        *Mem
	localBytes uint64
}

// NewKernel makes a kernel object.
func (p *Program) NewKernel(name string) (*Kernel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	k := &Kernel{program: p}
	executables := 0
	for i, b := range p.builds {
		if b.loaded == nil || p.building {
			continue
		}
		executables++
		kernels := b.loaded.description.Kernels
		if index := b.loaded.index(name); index >= 0 {
			k.targets = append(k.targets, kernelTarget{b.loaded.Kernel(index), p.devices[i], b.loaded, &kernels[index]})
		}
	}
	if executables == 0 {
		return nil, ErrNotBuilt
	}
	if k.targets == nil {
		return nil, fmt.Errorf("%w: %q", ErrKernelName, name)
	}
	k.description = k.targets[0].description
	for _, t := range k.targets {
		if len(k.targets) != executables || !slices.EqualFunc(t.description.Args, k.description.Args, sameLayout) {
			return nil, fmt.Errorf("%w: %q", ErrKernelDefinition, name)
		}
	}
	k.block = make([]byte, k.description.ArgBytes)
	k.args, k.unset = make([]argument, len(k.description.Args)), len(k.description.Args)
	for i, arg := range k.description.Args {
		if arg.Kind != abi.ArgValue && arg.Kind != abi.ArgSampler {
			k.slots = append(k.slots, i)
		}
	}
	p.kernels++
	p.Retain()
	return k, nil
}

func (i *instance) index(name string) int {
	for index := range i.description.FirstBlock() {
		if i.description.Kernels[index].Name == name {
			return index
		}
	}
	return -1
}

func sameLayout(a, b abi.Arg) bool {
	return a.Kind == b.Kind && a.Offset == b.Offset && a.Size == b.Size
}

// Clone makes a kernel object with the same arguments.
func (k *Kernel) Clone() *Kernel {
	k.mu.Lock()
	defer k.mu.Unlock()
	p := k.program
	p.Retain()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kernels++
	return &Kernel{
		program: p, description: k.description, targets: k.targets, slots: k.slots,
		block: slices.Clone(k.block), args: slices.Clone(k.args), unset: k.unset, indirect: k.indirect, concurrent: k.concurrent,
	}
}

// Release ends the kernel object. It is called once.
func (k *Kernel) Release() {
	p := k.program
	p.mu.Lock()
	p.kernels--
	p.mu.Unlock()
	p.Release()
}

// Program returns the kernel's program.
func (k *Kernel) Program() *Program { return k.program }

// Description returns the kernel's name, arguments and attributes. The caller
// must not change it.
func (k *Kernel) Description() *abi.Kernel { return k.description }

// On returns the kernel's form and description on a device.
func (k *Kernel) On(d device.Device) (device.Kernel, *abi.Kernel, error) {
	t, err := k.target(d)
	if err != nil {
		return nil, nil, err
	}
	return t.Kernel, t.description, nil
}

func (k *Kernel) target(d device.Device) (*kernelTarget, error) {
	// A sub-device without an executable of its own uses its parent's.
	for owner := d; owner != nil; owner = owner.Info().Parent {
		for i := range k.targets {
			if k.targets[i].device == owner {
				return &k.targets[i], nil
			}
		}
	}
	return nil, fmt.Errorf("%w for %s", ErrNotBuilt, d.Info().Name)
}

// ArgLocalBytes returns the size of the local memory that the arguments ask for.
func (k *Kernel) ArgLocalBytes() uint64 {
	k.mu.Lock()
	defer k.mu.Unlock()
	var total uint64
	for _, arg := range k.args {
		total += arg.localBytes
	}
	return total
}

// Arg describes an argument.
func (k *Kernel) Arg(index int) (*abi.Arg, error) {
	if index < 0 || index >= len(k.description.Args) {
		return nil, fmt.Errorf("%w: kernel %s has %d, so no index %d", ErrArgIndex, k.description.Name, len(k.description.Args), index)
	}
	return &k.description.Args[index], nil
}

func (k *Kernel) argOfKind(index int, given string, kinds ...abi.ArgKind) (*abi.Arg, error) {
	arg, err := k.Arg(index)
	if err == nil && !slices.Contains(kinds, arg.Kind) {
		return nil, fmt.Errorf("%w: argument %d of kernel %s has type %s, and cannot take %s", ErrArgValue, index, k.description.Name, arg.TypeName, given)
	}
	return arg, err
}

func (k *Kernel) set(index int, value argument, bytes []byte) {
	k.mu.Lock()
	if !k.args[index].set {
		k.unset--
	}
	value.set = true
	k.args[index] = value
	copy(k.block[k.description.Args[index].Offset:], bytes)
	k.mu.Unlock()
}

func (k *Kernel) setWord(index int, value argument, word uint64) {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], word)
	k.set(index, value, bytes[:])
}

// SetValue sets a scalar, vector or struct. The bytes are copied.
func (k *Kernel) SetValue(index int, value []byte) error {
	arg, err := k.argOfKind(index, "a value", abi.ArgValue)
	if err != nil {
		return err
	}
	if len(value) != int(arg.Size) {
		return fmt.Errorf("%w: argument %d of kernel %s has type %s of %d bytes, not %d", ErrArgSize, index, k.description.Name, arg.TypeName, arg.Size, len(value))
	}
	k.set(index, argument{}, value)
	return nil
}

// SetMem sets a buffer, image, pipe or device queue. A buffer may be nil.
func (k *Kernel) SetMem(index int, m *Mem) error {
	kinds, given := []abi.ArgKind{abi.ArgGlobal, abi.ArgConstant}, "a buffer"
	if m != nil && m.kind != abi.ArgGlobal {
		kinds[0], kinds[1], given = m.kind, m.kind, "this kind of memory object"
	}
	if _, err := k.argOfKind(index, given, kinds...); err != nil {
		return err
	}
	if m != nil && m.context != k.program.context {
		return fmt.Errorf("%w: the memory object and the kernel", ErrContext)
	}
	k.setWord(index, argument{mem: m}, 0)
	return nil
}

// SetPointer sets a global or constant pointer to shared virtual memory.
func (k *Kernel) SetPointer(index int, pointer unsafe.Pointer) error {
	_, err := k.argOfKind(index, "a pointer", abi.ArgGlobal, abi.ArgConstant)
	if err == nil {
		k.setWord(index, argument{isPointer: pointer != nil}, addressOf(pointer))
	}
	return err
}

// SetLocal sets the size of an argument's local memory.
func (k *Kernel) SetLocal(index int, size uint64) error {
	// The bound keeps sums from overflowing; a launch checks the device's limit.
	const largest = 1 << 48
	_, err := k.argOfKind(index, "local memory", abi.ArgLocal)
	if err == nil {
		k.set(index, argument{localBytes: min(size, largest)}, nil)
	}
	return err
}

// SetSampler sets a sampler, given as its image.Sampler.Argument.
func (k *Kernel) SetSampler(index int, bits uint64) error {
	_, err := k.argOfKind(index, "a sampler", abi.ArgSampler)
	if err == nil {
		k.setWord(index, argument{}, bits)
	}
	return err
}

// SetIndirect says whether the kernel may follow pointers that it finds in memory.
func (k *Kernel) SetIndirect(indirect bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.indirect = indirect
}

// SetConcurrent says whether all work-groups of a launch must run at once.
func (k *Kernel) SetConcurrent(concurrent bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.concurrent = concurrent
}
