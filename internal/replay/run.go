package replay

import (
	"encoding/hex"
	"fmt"
	"slices"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/internal/cl"
)

// run is one replay, with the objects that it has made.
type run struct {
	Device
	queue, program Handle
	memory         []Handle
	releases       []func()
}

// Run repeats a case's launches, and returns the contents of each buffer that is checked; nil for the others.
func (d Device) Run(c *capture.Loaded) (results [][]byte, err error) {
	r := &run{Device: d}
	defer func() {
		for _, release := range slices.Backward(r.releases) {
			release()
		}
	}()
	if r.queue, err = r.own("clReleaseCommandQueue")(d.Context.create("clCreateCommandQueue", d.ID, 0)); err != nil {
		return nil, err
	}
	if r.program, err = r.own("clReleaseProgram")(d.Build(c.Units)); err != nil {
		return nil, err
	}
	for i := range c.Buffers {
		if err := r.allocate(&c.Buffers[i]); err != nil {
			return nil, fmt.Errorf("buffer %d: %w", i, err)
		}
	}
	for _, launch := range c.Launches {
		if err := r.launch(launch); err != nil {
			return nil, fmt.Errorf("launch of %s: %w", launch.Kernel, err)
		}
	}
	results = make([][]byte, len(c.Buffers))
	for i := range c.Buffers {
		if b := &c.Buffers[i]; b.After != nil {
			results[i] = make([]byte, len(b.After))
			if err := r.transfer("clEnqueueRead", r.memory[i], b, results[i]); err != nil {
				return nil, fmt.Errorf("buffer %d: %w", i, err)
			}
		}
	}
	return results, nil
}

// own returns a function that has a new object released at the end.
func (r *run) own(release string) func(Handle, error) (Handle, error) {
	return func(object Handle, err error) (Handle, error) {
		if err == nil {
			r.releases = append(r.releases, func() { object.release(release) })
		}
		return object, err
	}
}

func (r *run) allocate(b *capture.LoadedBuffer) (err error) {
	var object Handle
	if own := r.own("clReleaseMemObject"); b.Layout != nil {
		object, err = own(r.NewImage(b.Layout.Shape))
	} else {
		object, err = own(r.Context.create("clCreateBuffer", cl.MemReadWrite, len(b.Before), nil))
	}
	if err != nil {
		return err
	}
	r.memory = append(r.memory, object)
	return r.transfer("clEnqueueWrite", object, b, b.Before)
}

// transfer takes the start of a function's name, and blocks.
func (r *run) transfer(function string, object Handle, b *capture.LoadedBuffer, host []byte) error {
	if b.Layout != nil {
		return r.queue.call(function+"Image", object, cl.True, make([]uint64, 3), Region(b.Layout.Shape), 0, 0, host)
	}
	return r.queue.call(function+"Buffer", object, cl.True, 0, len(host), host)
}

func (r *run) launch(l capture.Launch) error {
	kernel, err := r.own("clReleaseKernel")(r.program.create("clCreateKernel", terminated(l.Kernel)))
	if err != nil {
		return err
	}
	for i, arg := range l.Args {
		if err := r.setArgument(kernel, i, arg); err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
	}
	if err := r.queue.call("clEnqueueNDRangeKernel", kernel, len(l.Global), l.Offset, l.Global, l.Local); err != nil {
		return err
	}
	return r.queue.call("clFinish")
}

func (r *run) setArgument(kernel Handle, index int, arg capture.Arg) (err error) {
	var object Handle
	switch value, _ := hex.DecodeString(arg.Bytes); { // Load has checked it.
	case len(value) > 0:
		return kernel.call("clSetKernelArg", index, len(value), value)
	case arg.Local > 0:
		return kernel.call("clSetKernelArg", index, arg.Local, nil)
	case arg.Sampler != nil:
		if object, err = r.own("clReleaseSampler")(r.NewSampler(arg.Sampler)); err != nil {
			return err
		}
	default:
		object = r.memory[*arg.Buffer]
	}
	return kernel.call("clSetKernelArg", index, unsafe.Sizeof(object), []Handle{object})
}
