package opencl

import (
	"cmp"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

var kernelInfo = infoTable[*kernel]{
	{cl.KernelFunctionName, func(k *kernel) value { return stringOf(k.core.Description().Name) }},
	{cl.KernelNumArgs, func(k *kernel) value { return uint32Of(len(k.core.Description().Args)) }},
	{cl.KernelAttributes, func(k *kernel) value { return stringOf(k.core.Description().Attributes) }},
	{cl.KernelReferenceCount, func(k *kernel) value { return uint32Of(k.references()) }},
	{cl.KernelContext, func(k *kernel) value { return uint64Of(k.program.context.handle) }},
	{cl.KernelProgram, func(k *kernel) value { return uint64Of(k.program.handle) }},
}

func clGetKernelInfo(kernel kernelID, paramName cl.Enum, paramValue reply) error {
	k, err := kernel.get()
	if err != nil {
		return err
	}
	return kernelInfo.query(k, paramName, paramValue)
}

var addressQualifiers = [...]cl.Enum{
	abi.ArgValue:    cl.KernelArgAddressPrivate,
	abi.ArgGlobal:   cl.KernelArgAddressGlobal,
	abi.ArgConstant: cl.KernelArgAddressConstant,
	abi.ArgLocal:    cl.KernelArgAddressLocal,
	abi.ArgImage:    cl.KernelArgAddressGlobal,
	abi.ArgSampler:  cl.KernelArgAddressPrivate,
	abi.ArgPipe:     cl.KernelArgAddressPrivate,
	abi.ArgQueue:    cl.KernelArgAddressPrivate,
}

var accessQualifiers = [...]cl.Enum{
	abi.AccessNone:      cl.KernelArgAccessNone,
	abi.AccessRead:      cl.KernelArgAccessReadOnly,
	abi.AccessWrite:     cl.KernelArgAccessWriteOnly,
	abi.AccessReadWrite: cl.KernelArgAccessReadWrite,
}

var argInfo = infoTable[*abi.Arg]{
	{cl.KernelArgName, func(a *abi.Arg) value { return stringOf(a.Name) }},
	{cl.KernelArgTypeName, func(a *abi.Arg) value { return stringOf(a.TypeName) }},
	{cl.KernelArgAddressQualifier, func(a *abi.Arg) value { return uint32Of(addressQualifiers[a.Kind]) }},
	{cl.KernelArgAccessQualifier, func(a *abi.Arg) value { return uint32Of(accessQualifiers[a.Access]) }},
	{cl.KernelArgTypeQualifier, func(a *abi.Arg) value {
		return uint64Of(when(a.Qualifiers&abi.Const != 0, cl.KernelArgTypeConst) |
			when(a.Qualifiers&abi.Restrict != 0, cl.KernelArgTypeRestrict) |
			when(a.Qualifiers&abi.Volatile != 0, cl.KernelArgTypeVolatile) |
			when(a.Kind == abi.ArgPipe, cl.KernelArgTypePipe))
	}},
}

func clGetKernelArgInfo(kernel kernelID, argIndex uint32, paramName cl.Enum, paramValue reply) error {
	k, err := kernel.get()
	if err != nil {
		return err
	}
	arg, err := k.core.Arg(int(argIndex))
	if err != nil {
		return err
	}
	if argInfo.find(paramName) != nil && !k.program.hasArgInfo.Load() {
		return fail(cl.KernelArgInfoNotAvailable, "the program was not built from source with -cl-kernel-arg-info")
	}
	return argInfo.query(arg, paramName, paramValue)
}

// placedKernel is a kernel on one device.
type placedKernel struct {
	*kernel
	device      *computeDevice
	form        device.Kernel
	description *abi.Kernel
}

// on finds the kernel on a device, which may be NULL if the program has only one.
func (id kernelID) on(where deviceID) (p placedKernel, err error) {
	p.kernel, err = id.get()
	if err != nil {
		return p, err
	}
	devices := p.program.devices
	if where == 0 && len(devices) == 1 {
		where = deviceID(devices[0].handle)
	}
	p.device, err = where.among(devices, "kernel")
	if err != nil {
		return p, err
	}
	p.form, p.description, err = p.core.On(p.device.core)
	return p, recode(err, core.ErrNotBuilt, cl.InvalidDevice)
}

var workGroupInfo = infoTable[placedKernel]{
	{cl.KernelWorkGroupSize, func(k placedKernel) value { return uint64Of(k.form.Limits().MaxGroupSize) }},
	{cl.KernelCompileWorkGroupSize, func(k placedKernel) value { return bytesOf(k.description.RequiredLocalSize[:]) }},
	{cl.KernelLocalMemSize, func(k placedKernel) value { return uint64Of(k.description.LocalBytes + k.core.ArgLocalBytes()) }},
	{cl.KernelPreferredWorkGroupSizeMultiple, func(k placedKernel) value { return uint64Of(k.form.Limits().PreferredMultiple) }},
	{cl.KernelPrivateMemSize, func(k placedKernel) value { return uint64Of(k.description.PrivateBytes) }},
}

func clGetKernelWorkGroupInfo(kernel kernelID, device deviceID, paramName cl.Enum, paramValue reply) error {
	k, err := kernel.on(device)
	if err != nil {
		return err
	}
	if paramName == cl.KernelGlobalWorkSize && k.program.core.Origin() == core.FromBuiltIns {
		const most = 1 << 31
		return paramValue.write(bytesOf([]uint64{most, most, 1}))
	}
	if paramName == cl.KernelSpillMemSizeINTEL { // The only query that generates code, which can fail.
		bytes, err := k.form.SpillBytes()
		if err != nil {
			return err
		}
		return paramValue.write(uint64Of(bytes))
	}
	return workGroupInfo.query(k, paramName, paramValue)
}

// subGroups returns the size and the number of the sub-groups in a work-group.
func (k placedKernel) subGroups(local [3]uint64) (size, count uint64) {
	size = max(k.form.SubGroupSize(local), 1)
	return size, (local[0]*local[1]*local[2] + size - 1) / size
}

// localSizeFor returns a work-group with that many sub-groups, or zeros.
func (k placedKernel) localSizeFor(count uint64) [3]uint64 {
	most := min(k.form.Limits().MaxGroupSize, k.device.info.MaxItemSizes[0])
	local := k.description.RequiredLocalSize
	if local[0] == 0 {
		size, _ := k.subGroups([3]uint64{most, 1, 1})
		local = [3]uint64{min(min(count, most)*size, most), 1, 1}
	}
	_, actual := k.subGroups(local)
	allowed := count != 0 && count == cmp.Or(uint64(k.description.SubGroupCount), count)
	return when(allowed && actual == count, local)
}

// sizesIn reads an input of one to three sizes, padded with 1.
func sizesIn(input address, size uint64) ([3]uint64, error) {
	sizes := [3]uint64{1, 1, 1}
	if input == 0 || size == 0 || size%wordSize != 0 || size > 3*wordSize {
		return sizes, fail(cl.InvalidValue, "input_value must be one to three size_t values")
	}
	copy(bytesOf(sizes[:]), bytesAt(input, size))
	return sizes, nil
}

func (k placedKernel) subGroupAnswer(name cl.Enum, input address, inputSize, room uint64) (value, error) {
	sizes, err := sizesIn(input, inputSize)
	switch name {
	case cl.KernelMaxSubGroupSizeForNDRange:
		size, _ := k.subGroups(sizes)
		return uint64Of(size), err
	case cl.KernelSubGroupCountForNDRange:
		_, count := k.subGroups(sizes)
		return uint64Of(count), err
	case cl.KernelLocalSizeForSubGroupCount:
		if err != nil || inputSize != wordSize {
			return nil, fail(cl.InvalidValue, "input_value must be one size_t")
		}
		local, dims := k.localSizeFor(sizes[0]), min(orDefault(room/wordSize, 3), 3)
		if slices.ContainsFunc(local[dims:], func(size uint64) bool { return size > 1 }) {
			local = [3]uint64{} // the required size has more dimensions than the caller has room for
		}
		return bytesOf(local[:dims]), nil
	case cl.KernelMaxNumSubGroups:
		_, count := k.subGroups([3]uint64{k.form.Limits().MaxGroupSize, 1, 1})
		return uint64Of(min(count, cmp.Or(uint64(k.description.SubGroupCount), count))), nil
	case cl.KernelCompileNumSubGroups:
		return uint64Of(k.description.SubGroupCount), nil
	case cl.KernelCompileSubGroupSizeINTEL:
		return uint64Of(k.description.SubGroupSize), nil
	}
	return nil, unknownQuery(name)
}

func clGetKernelSubGroupInfo(kernel kernelID, device deviceID, paramName cl.Enum, inputValueSize uint64, inputValue address, paramValue reply) error {
	k, err := kernel.on(device)
	if err != nil {
		return err
	}
	if !k.device.has("__opencl_c_subgroups") {
		return fail(cl.InvalidOperation, "the device has no sub-groups")
	}
	answer, err := k.subGroupAnswer(paramName, inputValue, inputValueSize, paramValue.size)
	if err != nil {
		return err
	}
	return paramValue.write(answer)
}

func clGetKernelSubGroupInfoKHR(kernel kernelID, device deviceID, paramName cl.Enum, inputValueSize uint64, inputValue address, paramValue reply) error {
	return clGetKernelSubGroupInfo(kernel, device, paramName, inputValueSize, inputValue, paramValue)
}
