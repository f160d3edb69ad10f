package core

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// Range is an index space. Only its first Dims entries are read, and a Local of
// all zeros leaves the choice to the device.
type Range = device.Range

// Launch readies a run of the kernel with its present arguments.
func (q *Queue) Launch(k *Kernel, r Range) (*Command, error) {
	t, err := q.targetOf(k)
	if err != nil {
		return nil, err
	}
	c := q.newCommand(device.OpLaunch)
	c.work.Launch.Range = r
	return c.discardIf(c.prepareLaunch(k, t))
}

// SuggestLocalSize returns the local size that Launch would choose.
func (q *Queue) SuggestLocalSize(k *Kernel, r Range) ([3]uint64, error) {
	t, err := q.targetOf(k)
	if err != nil {
		return [3]uint64{}, err
	}
	r.Local = [3]uint64{}
	if err := t.complete(&r); err != nil {
		return [3]uint64{}, err
	}
	if isEmpty(r.Global) {
		return [3]uint64{}, fmt.Errorf("%w: it is empty", ErrGlobalSize)
	}
	k.mu.Lock()
	err = k.checkSet()
	k.mu.Unlock()
	if err != nil || r.Local[0] != 0 {
		return r.Local, err
	}
	return t.SuggestLocalSize(&r), nil
}

// ConcurrentGroups returns the most work-groups of the range's local size that can run at once on the queue.
func (q *Queue) ConcurrentGroups(k *Kernel, r Range) (uint64, error) {
	t, err := q.targetOf(k)
	if err == nil {
		r.Global = r.Local
		err = t.complete(&r)
	}
	if err != nil {
		return 0, err
	}
	return q.concurrentGroups(t), nil
}

func (q *Queue) concurrentGroups(t *kernelTarget) uint64 {
	units := cmp.Or(q.Options().ReservedUnits, q.device.Info().ComputeUnits)
	return t.Limits().ConcurrentGroups * uint64(units) / uint64(t.device.Info().ComputeUnits)
}

func (q *Queue) checkConcurrent(t *kernelTarget, r *Range) error {
	if r.Local[0] == 0 {
		r.Local = t.SuggestLocalSize(r)
	}
	groups := uint64(1)
	for i, size := range r.Local {
		groups *= (r.Global[i]-1)/size + 1
	}
	if most := q.concurrentGroups(t); groups > most {
		return fmt.Errorf("%w: %d work-groups cannot run at once, only %d", ErrGlobalSize, groups, most)
	}
	return nil
}

func (q *Queue) targetOf(k *Kernel) (*kernelTarget, error) {
	if k.program.context != q.context {
		return nil, fmt.Errorf("%w: the kernel and the queue", ErrContext)
	}
	return k.target(q.device)
}

func (c *Command) prepareLaunch(k *Kernel, t *kernelTarget) error {
	launch := &c.work.Launch
	info := t.device.Info()
	if err := c.bindArgs(k, info.Checked); err != nil {
		return err
	}
	if err := t.complete(&launch.Range); err != nil {
		return err
	}
	if need, have := c.localBytes+t.description.LocalBytes, info.LocalBytes; need > have {
		return fmt.Errorf("%w: the launch needs %d bytes of local memory, and the device has %d", ErrResources, need, have)
	}
	if isEmpty(launch.Global) {
		c.work.Op = device.OpMarker
		return nil
	}
	if launch.Concurrent {
		if err := c.queue.checkConcurrent(t, &launch.Range); err != nil {
			return err
		}
	}
	t.loaded.refs.Add(1)
	c.program, c.kernel = t.loaded, t.description
	c.prompt = t.description.Uses.Has(abi.UsesPrintf)
	if t.description.Uses.Has(abi.UsesEnqueue) || info.Checked {
		c.runAsFamily(t)
		return nil
	}
	return t.Prepare(launch)
}

// complete fills in a range's unused dimensions and required local size, and
// checks it.
func (t *kernelTarget) complete(r *Range) error {
	if r.Dims < 1 || r.Dims > 3 {
		return fmt.Errorf("%w: %d is not 1, 2 or 3", ErrDimensions, r.Dims)
	}
	given := false
	items := uint64(1)
	for i := range r.Global {
		if i >= int(r.Dims) {
			r.Global[i], r.Offset[i], r.Local[i] = 1, 0, 0
			if given {
				r.Local[i] = 1
			}
			continue
		}
		given = given || r.Local[i] != 0
		if r.Offset[i]+r.Global[i] < r.Offset[i] {
			return fmt.Errorf("%w: offset %d plus size %d overflows", ErrGlobalOffset, r.Offset[i], r.Global[i])
		}
		var over uint64
		if over, items = bits.Mul64(items, r.Global[i]); over != 0 || items > math.MaxInt64 {
			return fmt.Errorf("%w: %v makes 2^63 work-items or more", ErrGlobalSize, slices.Clone(r.Global[:r.Dims]))
		}
	}
	required := t.description.RequiredLocalSize
	if !given {
		r.Local = required
		if required[0] == 0 && t.description.SubGroupCount != 0 {
			return t.fitSubGroupCount(r)
		}
		if required[0] == 0 {
			return nil
		}
	} else if required[0] != 0 && r.Local != required {
		return fmt.Errorf("%w: the kernel requires %v, not %v", ErrGroupSize, t.description.RequiredLocalSize, r.Local)
	}
	return t.checkLocal(r)
}

func (t *kernelTarget) checkLocal(r *Range) error {
	for i, size := range r.Local {
		if most := t.device.Info().MaxItemSizes[i]; size > most {
			return fmt.Errorf("%w: %d in dimension %d is over the device's %d", ErrItemSize, size, i, most)
		}
	}
	if size, most := r.Local[0]*r.Local[1]*r.Local[2], t.Limits().MaxGroupSize; size == 0 || size > most {
		return fmt.Errorf("%w: %v has %d work-items, and the kernel takes 1 to %d", ErrGroupSize, r.Local, size, most)
	}
	for i, size := range r.Local {
		if t.uniformGroups() && r.Global[i]%size != 0 {
			return fmt.Errorf("%w: %d does not divide the global size %d in dimension %d", ErrGroupSize, size, r.Global[i], i)
		}
	}
	return t.checkSubGroupCount(r.Local)
}

func (t *kernelTarget) uniformGroups() bool {
	return t.description.UniformGroups || t.device.Info().UniformGroups
}

// checkSet needs Kernel.mu.
func (k *Kernel) checkSet() error {
	if k.unset == 0 {
		return nil
	}
	index := slices.IndexFunc(k.args, func(a argument) bool { return !a.set })
	return fmt.Errorf("%w: %d (%s) of kernel %s", ErrArgsUnset, index, k.description.Args[index].Name, k.description.Name)
}

// bindArgs gives the command its own argument block, and references to the
// memory that the block names.
func (c *Command) bindArgs(k *Kernel, checked bool) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := k.checkSet(); err != nil {
		return err
	}
	c.bytes = append(c.bytes, k.block...)
	launch := &c.work.Launch
	launch.Args, launch.Concurrent, launch.Memory = c.bytes, k.concurrent, c
	unbounded := k.indirect
	for _, i := range k.slots {
		arg, slot := &k.args[i], &k.description.Args[i]
		switch {
		case slot.Kind == abi.ArgLocal:
			binary.LittleEndian.PutUint64(c.bytes[slot.Offset:], launch.ArgLocalBytes)
			launch.ArgLocalBytes += (arg.localBytes + abi.ArgBlockAlign - 1) &^ (abi.ArgBlockAlign - 1)
			c.localBytes += arg.localBytes
		case arg.mem != nil:
			address, err := c.bindMem(arg.mem, i, slot)
			if checked && arg.mem.kind == abi.ArgGlobal && errors.Is(err, ErrReleased) {
				continue // the kernel will say where it uses the buffer
			}
			if err != nil {
				return fmt.Errorf("argument %d of kernel %s: %w", i, k.description.Name, err)
			}
			binary.LittleEndian.PutUint64(c.bytes[slot.Offset:], address)
			launch.LargestMemory = max(launch.LargestMemory, arg.mem.size)
			unbounded = unbounded || arg.mem.root().shared
		case arg.isPointer:
			unbounded = true
			if err := c.usePointer(binary.LittleEndian.Uint64(c.bytes[slot.Offset:]), i, slot); err != nil {
				return fmt.Errorf("argument %d of kernel %s: %w", i, k.description.Name, err)
			}
		}
	}
	if k.indirect && len(c.queue.context.domains) > 1 {
		c.useAllListed()
	}
	if unbounded {
		launch.LargestMemory = math.MaxUint64
	}
	launch.Disjoint = !unbounded && disjoint(c.uses)
	if checked {
		c.describeArgs(k)
	}
	return nil
}

// ArgumentBytes implements device.ArgumentMemory.
func (c *Command) ArgumentBytes(index int) uint64 {
	if i := slices.IndexFunc(c.uses, func(u use) bool { return u.argument == index }); i >= 0 {
		return c.uses[i].size
	}
	return 0
}

func (c *Command) bindMem(m *Mem, index int, slot *abi.Arg) (uint64, error) {
	how := reads | writes
	if m.readOnly || slot.Kind == abi.ArgConstant || slot.Kind == abi.ArgImage && slot.Access == abi.AccessRead {
		how = reads
	}
	address, err := c.use(use{mem: m, size: m.size, domain: c.queue.domain, argument: index, access: how})
	if err == nil && slot.Kind == abi.ArgImage {
		return m.imageArgument(c.queue.domain, address)
	}
	return address, err
}

// disjoint reports whether no two of the objects share a byte. It gives up on
// lists so long that comparing every pair would slow the launch.
func disjoint(uses []use) bool {
	const longest = 48
	if len(uses) > longest {
		return false
	}
	for i := 1; i < len(uses); i++ {
		a := &uses[i]
		start := a.mem.addressIn(a.domain)
		for j := range i {
			b := uses[j].mem
			if other := b.addressIn(a.domain); start < other+b.size && other < start+a.size {
				return false
			}
		}
	}
	return true
}
