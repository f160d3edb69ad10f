package heddle

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/core"
)

// Kernel is a function of a program that can be launched.
type Kernel struct {
	queue  *Queue
	kernel *core.Kernel
	mu     sync.Mutex // held from setting the arguments until a launch has copied them
}

// Range is the work-items of a launch, in one to three dimensions.
type Range struct {
	Global []int
	// Local is the size of a work-group. Without it, the device chooses.
	Local []int
	// Offset is the first global id.
	Offset []int
}

// Over is the range of the given global size.
func Over(global ...int) Range { return Range{Global: global} }

// Param describes one of a kernel's parameters.
type Param struct {
	Name string
	// Type is as in OpenCL C, without qualifiers: "float4*".
	Type string
	// Space is "global", "constant" or "local" for a pointer, and otherwise empty.
	Space string
	// Const says that the kernel does not write through the pointer or to the image.
	Const bool
}

// Name returns the kernel's name.
func (k *Kernel) Name() string { return k.kernel.Description().Name }

// Params lists the kernel's parameters.
func (k *Kernel) Params() []Param {
	spaces := map[abi.ArgKind]string{abi.ArgGlobal: "global", abi.ArgConstant: "constant", abi.ArgLocal: "local"}
	var params []Param
	for _, arg := range k.kernel.Description().Args {
		params = append(params, Param{Name: arg.Name, Type: arg.TypeName, Space: spaces[arg.Kind], Const: isConst(&arg)})
	}
	return params
}

// Run launches the kernel and waits for it.
func (k *Kernel) Run(ctx context.Context, r Range, args ...any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	event, err := k.launch(core.Submission{Event: true}, r, args)
	if err != nil {
		return err
	}
	return event.Wait(ctx)
}

// Launch queues a run of the kernel, and has the device time it for [Event.Duration]. That has a
// cost, which [Kernel.Enqueue] and [Kernel.Run] spare.
func (k *Kernel) Launch(r Range, args ...any) (*Event, error) {
	return k.launch(core.Submission{Event: true, Timed: true}, r, args)
}

// Enqueue queues a run of the kernel. It is the quickest way to launch many: a GPU gets them
// together, as a graph. Each argument is one of these:
//
//   - a *[Buffer], its [Buffer.ReadOnly] or nil, for a global or constant pointer
//   - a [Local], for a local pointer
//   - an *[Image] or a [Sampler]
//   - a number of the parameter's type, or an int or float64 that fits it
//   - an array for a vector, or a struct that is laid out as the kernel's
//   - a []byte that holds any value
func (k *Kernel) Enqueue(r Range, args ...any) error {
	_, err := k.launch(core.Submission{}, r, args)
	return err
}

func (k *Kernel) launch(how core.Submission, r Range, args []any) (*Event, error) {
	params := k.kernel.Description().Args
	if len(args) != len(params) {
		return nil, fmt.Errorf("kernel %s takes %d arguments, not %d", k.Name(), len(params), len(args))
	}
	converted, err := r.convert()
	if err != nil {
		return nil, err
	}
	return k.queue.enqueue(submission{Submission: how, needs: k.kernel, prepare: func(uses *[]use) (*core.Command, error) {
		k.mu.Lock()
		defer k.mu.Unlock()
		for i, arg := range args {
			if err := k.set(i, arg, uses); err != nil {
				return nil, fmt.Errorf("%s(%s %s): %w", k.Name(), params[i].TypeName, params[i].Name, err)
			}
		}
		return k.queue.queue.Launch(k.kernel, converted)
	}})
}

func (r Range) convert() (core.Range, error) {
	dims := len(r.Global)
	converted := core.Range{Dims: uint32(dims)}
	if dims < 1 || dims > 3 {
		return converted, fmt.Errorf("a range has 1 to 3 dimensions, not %d", dims)
	}
	targets := []*[3]uint64{&converted.Global, &converted.Local, &converted.Offset}
	for i, sizes := range [][]int{r.Global, r.Local, r.Offset} {
		if len(sizes) > 0 && (len(sizes) != dims || slices.Min(sizes) < 0) {
			return converted, fmt.Errorf("%v is not a size in %d dimensions", sizes, dims)
		}
		for dim, size := range sizes {
			targets[i][dim] = uint64(size)
		}
	}
	return converted, nil
}
