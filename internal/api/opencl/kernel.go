package opencl

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

type kernelID uintptr

type kernel struct {
	object
	core    *core.Kernel
	program *program // held
}

func (*kernel) noun() string { return "kernel" }

func (k *kernel) dispose() {
	k.core.Release()
	k.program.releaseInternal()
}

func (id kernelID) get() (*kernel, error) { return lookup[*kernel](uintptr(id), cl.InvalidKernel) }

func (p *program) adopt(inner *core.Kernel) (kernelID, error) {
	p.retainInternal()
	return published[kernelID](&kernel{core: inner, program: p})
}

func (p *program) newKernel(name string) (kernelID, error) {
	inner, err := p.core.NewKernel(name)
	if err != nil {
		return 0, err
	}
	return p.adopt(inner)
}

func clCreateKernel(program programID, kernelName cString) (kernelID, error) {
	p, err := program.get()
	if err != nil {
		return 0, err
	}
	if kernelName.isNull() {
		return 0, isNull("kernel_name")
	}
	return p.newKernel(kernelName.text())
}

func clCreateKernelsInProgram(program programID, kernels results[kernelID]) error {
	p, err := program.get()
	if err != nil {
		return err
	}
	names, err := p.core.KernelNames()
	if err != nil {
		return err
	}
	if kernels.first == nil {
		store(kernels.countRet, uint32(len(names)))
		return nil
	}
	if int(kernels.count) < len(names) {
		return fail(cl.InvalidValue, "there is room for %d kernels, and the program has %d", kernels.count, len(names))
	}
	var made []kernelID
	for _, name := range names {
		id, err := p.newKernel(name)
		if err == nil {
			made = append(made, id)
		} else if codeOf(err) != cl.InvalidKernelDefinition { // a kernel that differs between devices is left out
			for _, id := range made {
				_ = clReleaseKernel(id) // it was just created, so this cannot fail
			}
			return err
		}
	}
	kernels.write(made)
	return nil
}

func clCloneKernel(sourceKernel kernelID) (kernelID, error) {
	k, err := sourceKernel.get()
	if err != nil {
		return 0, err
	}
	return k.program.adopt(k.core.Clone())
}

func clRetainKernel(kernel kernelID) error  { return retained(kernel.get()) }
func clReleaseKernel(kernel kernelID) error { return released(cl.InvalidKernel, kernel.get) }

func clSetKernelArg(kernel kernelID, argIndex uint32, argSize uint64, argValue address) error {
	k, err := kernel.get()
	if err != nil {
		return err
	}
	return k.program.context.setArg(k.core, int(argIndex), argSize, argValue)
}

func (c *context) setArg(k *core.Kernel, index int, size uint64, data address) error {
	arg, err := k.Arg(index)
	switch {
	case err != nil:
		return err
	case arg.Kind == abi.ArgLocal:
		return setLocalArg(k, index, size, data)
	case arg.Kind == abi.ArgValue && data == 0:
		return fail(cl.InvalidArgValue, "arg_value is NULL, but %s takes a value of type %s", arg.Name, arg.TypeName)
	case size != uint64(arg.Size):
		return fail(cl.InvalidArgSize, "arg_size is %d, but %s has type %s and takes %d bytes", size, arg.Name, arg.TypeName, arg.Size)
	case arg.Kind == abi.ArgValue:
		return k.SetValue(index, bytesAt(data, size))
	}
	var handle uintptr
	if data != 0 {
		handle = *pointerTo[uintptr](data)
	}
	switch arg.Kind {
	case abi.ArgSampler:
		return c.setSamplerArg(k, index, samplerID(handle))
	case abi.ArgQueue:
		return c.setQueueArg(k, index, queueID(handle))
	default:
		return c.setMemoryArg(k, index, arg, memID(handle))
	}
}

func setLocalArg(k *core.Kernel, index int, size uint64, data address) error {
	if data != 0 {
		return fail(cl.InvalidArgValue, "arg_value must be NULL for local memory")
	}
	if size == 0 && platformVersion() < 310 {
		return fail(cl.InvalidArgSize, "arg_size is 0")
	}
	return k.SetLocal(index, size)
}

func (c *context) setMemoryArg(k *core.Kernel, index int, arg *abi.Arg, id memID) error {
	if id == 0 && (arg.Kind == abi.ArgGlobal || arg.Kind == abi.ArgConstant) {
		return k.SetMem(index, nil)
	}
	m, err := c.memory(id)
	if err != nil {
		return err
	}
	switch arg.Kind {
	case abi.ArgImage:
		err = m.checkImageArg(arg)
	case abi.ArgPipe:
		err = m.mustBe(cl.MemObjectPipe)
	default:
		err = m.checkBufferArg(arg)
	}
	if err != nil {
		return err
	}
	return k.SetMem(index, m.core)
}
