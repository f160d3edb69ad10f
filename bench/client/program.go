package client

/*
#include <stdlib.h>
#include "client.h"
*/
import "C"

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"unsafe"

	"github.com/heddle-cl/heddle/bench/job"
	"github.com/heddle-cl/heddle/internal/spv/producer"
)

// build builds the job's program, and makes a kernel for each launch.
func (t *Task) build() error {
	program, err := t.buildProgram()
	if program != nil {
		defer C.clReleaseProgram(program)
	}
	if program == nil || err != nil {
		return err
	}
	t.releaseKernels()
	for _, step := range t.job.Steps {
		if step.Op == job.Launch {
			if err := t.makeKernel(program, step); err != nil {
				return err
			}
		}
	}
	return nil
}

// buildProgram returns nil for a job that has none.
func (t *Task) buildProgram() (program C.cl_program, err error) {
	if t.job.Units != nil {
		built, err := t.device.forReplay().Build(t.job.Units)
		return objectOf[C.cl_program](built), err
	}
	text := t.job.Source
	if text == "" {
		return program, nil
	}
	if t.job.Rebuild {
		text = fmt.Sprintf("#define SALT %d\n%s", 1<<30+rand.IntN(1<<30), text)
	}
	if program, err = t.createProgram(text); err != nil {
		return nil, err
	}
	options := C.CString(t.job.Options)
	defer C.free(unsafe.Pointer(options))
	if err := check("clBuildProgram", C.clBuildProgram(program, 0, nil, options, nil, nil)); err != nil {
		log := make([]byte, 1<<20)
		C.clGetProgramBuildInfo(program, t.device.id, C.CL_PROGRAM_BUILD_LOG, C.size_t(len(log)), address(log), nil)
		return program, fmt.Errorf("%w\n%s", err, bytes.TrimRight(log, "\x00"))
	}
	return program, nil
}

// ProducerVariable, in a client's environment, holds a command that turns each source into SPIR-V.
const ProducerVariable = "BENCH_PRODUCER"

func (t *Task) createProgram(text string) (C.cl_program, error) {
	if command := os.Getenv(ProducerVariable); command != "" {
		module, err := producer.Compile(command, text, t.job.Options)
		if err != nil {
			return nil, err
		}
		return t.createFromIL(module)
	}
	var code C.cl_int
	source := C.CString(text)
	defer C.free(unsafe.Pointer(source))
	program := C.clCreateProgramWithSource(t.device.context, 1, &source, nil, &code)
	return program, check("clCreateProgramWithSource", code)
}

func (t *Task) createFromIL(module []byte) (C.cl_program, error) {
	var code C.cl_int
	program := C.clCreateProgramWithIL(t.device.context, address(module), C.size_t(len(module)), &code)
	return program, check("clCreateProgramWithIL", code)
}

func (t *Task) makeKernel(program C.cl_program, step job.Step) error {
	name := C.CString(step.Kernel)
	defer C.free(unsafe.Pointer(name))
	var code C.cl_int
	kernel := C.clCreateKernel(program, name, &code)
	if code != 0 {
		return check("clCreateKernel", code)
	}
	t.kernels = append(t.kernels, kernel)
	for i, arg := range step.Args {
		switch {
		case arg.Value != nil:
			code = C.clSetKernelArg(kernel, C.cl_uint(i), C.size_t(len(arg.Value)), address(arg.Value))
		case arg.Local != 0:
			code = C.clSetKernelArg(kernel, C.cl_uint(i), C.size_t(arg.Local), nil)
		case arg.Sampler != nil:
			made, err := t.device.forReplay().NewSampler(arg.Sampler)
			if err != nil {
				return err
			}
			t.samplers = append(t.samplers, objectOf[C.cl_sampler](made))
			code = C.clSetKernelArg(kernel, C.cl_uint(i), C.sizeof_cl_sampler, unsafe.Pointer(&made))
		default:
			object := t.memory[arg.Buffer].object
			code = C.clSetKernelArg(kernel, C.cl_uint(i), C.sizeof_cl_mem, unsafe.Pointer(&object))
		}
		if code != 0 {
			return check(fmt.Sprintf("clSetKernelArg %d", i), code)
		}
	}
	return nil
}

func (t *Task) releaseKernels() {
	for _, kernel := range t.kernels {
		C.clReleaseKernel(kernel)
	}
	for _, sampler := range t.samplers {
		C.clReleaseSampler(sampler)
	}
	t.kernels, t.samplers = nil, nil
}

func (t *Task) launch(kernel C.cl_kernel, step job.Step) error {
	return check("launching "+step.Kernel, C.launch(&t.turns[0], kernel, C.cl_uint(len(step.Global)),
		sizes(step.Offset), sizes(step.Global), sizes(step.Local), C.int(step.Count), C.enum_pace(step.Pace)))
}

func sizes(values []int) *C.size_t { return (*C.size_t)(unsafe.Pointer(unsafe.SliceData(values))) }
