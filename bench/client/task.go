package client

// #include "client.h"
import "C"

import (
	"errors"
	"slices"

	"github.com/heddle-cl/heddle/bench/job"
)

// Task is a job made ready on a device.
type Task struct {
	device   *Device
	job      job.Job
	queue    C.cl_command_queue
	turns    []C.cl_command_queue // queue, and another if launches alternate
	memory   []memory
	kernels  []C.cl_kernel // one for each launch step
	samplers []C.cl_sampler
}

// Prepare allocates the job's memory and builds its program.
func (d *Device) Prepare(j job.Job) (*Task, error) {
	queue, err := d.newQueue(slices.ContainsFunc(j.Steps, func(s job.Step) bool { return s.Pace == job.Chain }))
	if err != nil {
		return nil, err
	}
	t := &Task{device: d, job: j, queue: queue, turns: []C.cl_command_queue{queue}}
	if err := t.prepare(); err != nil {
		t.Release()
		return nil, err
	}
	return t, nil
}

func (t *Task) prepare() error {
	if slices.ContainsFunc(t.job.Steps, func(s job.Step) bool { return s.Pace == job.Alternate }) {
		second, err := t.device.newQueue(false)
		if err != nil {
			return err
		}
		t.turns = append(t.turns, second)
	}
	for _, buffer := range t.job.Buffers {
		m, err := t.device.allocate(buffer)
		if err != nil {
			return err
		}
		t.memory = append(t.memory, m)
	}
	if t.job.Rebuild {
		return nil
	}
	return t.build()
}

// RunChecked runs one pass from the initial contents in the arena, and leaves
// the results there.
func (t *Task) RunChecked(arena []byte) error {
	for _, m := range t.memory {
		if err := t.write(m, arena[m.Offset:][:m.Size]); err != nil {
			return err
		}
	}
	// A blocking write may return before it is done, and the queue may be out of order.
	if err := errors.Join(t.finish(), t.Run(1)); err != nil {
		return err
	}
	for _, m := range t.memory {
		if m.Result != 0 {
			if err := t.read(arena[m.Result:][:m.Size], m); err != nil {
				return err
			}
		}
	}
	return nil
}

// Restore gives the buffers that hold results their initial contents.
func (t *Task) Restore(arena []byte) error {
	for _, m := range t.memory {
		if m.Result != 0 {
			if err := t.write(m, arena[m.Offset:][:m.Size]); err != nil {
				return err
			}
		}
	}
	return t.finish()
}

// Run enqueues some passes and waits for them.
func (t *Task) Run(passes int) error {
	for range passes {
		if err := t.enqueue(); err != nil {
			return err
		}
	}
	return t.finish()
}

func (t *Task) finish() error { return check("clFinish", C.clFinish(t.queue)) }

func (t *Task) enqueue() error {
	if t.job.Rebuild {
		if err := t.build(); err != nil {
			return err
		}
	}
	kernels := t.kernels
	for _, step := range t.job.Steps {
		var err error
		switch step.Op {
		case job.Launch:
			err = t.launch(kernels[0], step)
			kernels = kernels[1:]
		case job.Copy:
			err = t.copy(t.memory[step.Args[0].Buffer], t.memory[step.Args[1].Buffer])
		case job.Fill:
			err = t.fill(t.memory[step.Args[0].Buffer], step.Args[1].Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Release frees all that the task holds.
func (t *Task) Release() {
	t.releaseKernels()
	for _, m := range t.memory {
		if !m.Host {
			C.clReleaseMemObject(m.object)
		}
	}
	for _, queue := range t.turns {
		C.clReleaseCommandQueue(queue)
	}
}
