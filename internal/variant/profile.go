package variant

import (
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// maxChanges is how often an argument may change before it is never assumed again.
const maxChanges = 3

// profile is a value profile: it follows the arguments of a kernel's launches.
type profile struct {
	// key is that of the specialised variant for the last launch.
	key Key
	// steady holds the arguments that seldom change, with their last values.
	steady []profiledArg
	// usage counts from the last change of a steady argument.
	usage
	// settledAt is when they had settled.
	settledAt time.Time
	// clock times the launches until they have earned a variant, and sought is the last one that was looked for on disk.
	clock  clock
	sought Key
}

// isBrief reports whether the launches with these arguments may yet be too few and too short to pay for a compilation.
func (p *profile) isBrief(patience time.Duration) bool {
	return (p.launches < hotLaunches || p.items < p.launches*fewestItems) && time.Since(p.settledAt) < patience
}

// hasRunFor reports whether the launches with these arguments have taken so long.
func (p *profile) hasRunFor(least time.Duration) bool {
	_, mean, _ := p.clock.read()
	return mean*time.Duration(p.launches) >= least
}

type profiledArg struct {
	abi.KnownValue
	changes int
}

func (p *profile) start(kernel *abi.Kernel, special *Key, args []byte) {
	p.key = *special
	for i := range kernel.Args {
		arg := &kernel.Args[i]
		if mayBeCount(arg) {
			p.steady = append(p.steady, profiledArg{KnownValue: abi.KnownValue{Arg: uint32(i), Bits: arg.Bits(args)}})
		}
	}
	p.updateKey()
}

// mayBeCount reports whether an argument may be a size, a count or a flag. Only speed depends on
// the answer: the compiler ignores the value of anything but an integer.
func mayBeCount(arg *abi.Arg) bool {
	isFloat := arg.TypeName == "half" || arg.TypeName == "float" || arg.TypeName == "double"
	return arg.Kind == abi.ArgValue && arg.Size <= 8 && !isFloat
}

// observe counts a launch, and makes the key true of it.
func (p *profile) observe(kernel *abi.Kernel, launch *device.Launch, items uint64) {
	kept, changed := p.steady[:0], false
	for _, arg := range p.steady {
		if bits := kernel.Args[arg.Arg].Bits(launch.Args); bits != arg.Bits {
			arg.Bits, arg.changes, changed = bits, arg.changes+1, true
		}
		if arg.changes < maxChanges {
			kept = append(kept, arg)
		}
	}
	p.steady = kept
	if changed {
		p.usage = usage{}
		p.updateKey()
	}
	// Sizes are hints, so the first ones serve for all later launches.
	if p.key.Disjoint && !p.key.Deviations.Has(abi.NoPrivatisation) && p.key.Privatise == (abi.AtomicBuffers{}) {
		p.key.Privatise = atomicBuffers(kernel, launch, p.key.Deviations)
	}
	if p.add(items); p.launches == settledLaunches {
		p.settledAt = time.Now()
	}
}

func (p *profile) updateKey() {
	values := make([]abi.KnownValue, len(p.steady))
	for i, arg := range p.steady {
		values[i] = arg.KnownValue
	}
	p.key.Known = abi.Know(values)
}

// atomicBuffers lists the launch's buffers that are small enough for privatised atomics.
func atomicBuffers(kernel *abi.Kernel, launch *device.Launch, d abi.Deviations) (small abi.AtomicBuffers) {
	if launch.Memory == nil || !kernel.Uses.Has(abi.UsesAtomics) {
		return small
	}
	n := 0
	for i := range kernel.Args {
		size := launch.Memory.ArgumentBytes(i)
		if kernel.Args[i].Kind == abi.ArgGlobal && size > 0 && size <= uint64(d.PrivatisedBytes()) && n < len(small) {
			small[n] = abi.AtomicBuffer{Arg: uint32(i), Bytes: uint32(size)}
			n++
		}
	}
	return small
}
