package core

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
)

// Range is an index space. Only its first Dims entries are read, and a Local of
// all zeros leaves the choice to the device.
type Range = device.Range

// Launch makes a run of the kernel with its present arguments.
func (q *Queue) Launch(k *Kernel, r Range) (*Command, error) {
	t, err := q.targetOf(k)
	if err != nil {
		return nil, err
	}
	c := q.newCommand(device.OpLaunch)
	c.work.Launch.Range = r
	b := launchBuilder{Command: c, kernelObject: k, target: t}
	err = b.build()
	if session := capture.Open(); session != nil && err == nil {
		b.chooseForCapture(session, r.Local)
	}
	return c.discardIf(err)
}

// SuggestLocalSize returns the local size that Launch would choose.
func (q *Queue) SuggestLocalSize(k *Kernel, r Range) ([3]uint64, error) {
	t, err := q.targetOf(k)
	if err != nil {
		return [3]uint64{}, err
	}
	r.Local = [3]uint64{}
	if err := t.completeRange(&r); err != nil {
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
		err = t.completeRange(&r)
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

func (b *launchBuilder) checkConcurrent() error {
	if b.direct {
		return b.checkOccupancy()
	}
	q, t, r := b.queue, b.target, &b.work.Launch.Range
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

// A launchBuilder fills in the command of a launch.
type launchBuilder struct {
	*Command
	kernelObject *Kernel
	target       *kernelTarget
	localBytes   uint64 // of the arguments, without padding
	direct       bool   // it is a DirectLaunch
	unbounded    bool   // a pointer argument may lead outside the objects that the command uses
}

func (b *launchBuilder) build() error {
	if err := b.bindArgs(b.target.device.Info().Checked); err != nil {
		return err
	}
	return b.finish()
}

// finish checks and prepares a launch whose arguments are bound.
func (b *launchBuilder) finish() error {
	c, t := b.Command, b.target
	launch := &c.work.Launch
	info := t.device.Info()
	if err := t.completeRange(&launch.Range); err != nil {
		return err
	}
	if need, have := b.localBytes+t.description.LocalBytes, info.LocalBytes; need > have {
		return fmt.Errorf("%w: the launch needs %d bytes of local memory, and the device has %d", ErrResources, need, have)
	}
	if isEmpty(launch.Global) {
		c.work.Op = device.OpMarker
		return nil
	}
	if launch.Concurrent {
		if err := b.checkConcurrent(); err != nil {
			return err
		}
	}
	if profile.On {
		c.profiled = b.describeForProfile()
	}
	t.loaded.refs.Add(1)
	c.program, c.kernel = t.loaded, t.description
	c.watched = t.description.Uses.Has(abi.UsesPrintf)
	if t.description.Uses.Has(abi.UsesEnqueue) || info.Checked {
		runAsEnqueueTree(c, t)
		return nil
	}
	c.prepared = t.Kernel
	return t.Prepare(launch)
}

// completeRange fills in a range's unused dimensions and required local size, and
// checks it.
func (t *kernelTarget) completeRange(r *Range) error {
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
		over, product := bits.Mul64(items, r.Global[i])
		if over != 0 || product > math.MaxInt64 {
			return fmt.Errorf("%w: %v makes 2^63 work-items or more", ErrGlobalSize, slices.Clone(r.Global[:r.Dims]))
		}
		items = product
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
