package icd

import "github.com/heddle-cl/heddle/internal/cl"

func (*computeDevice) svmCapabilities() uint64     { return 0 }
func (*computeDevice) builtInKernels() []versioned { return nil }
func (*context) isSVM(address) bool                { return false }

var partitionInfo = deviceTable{
	{cl.DeviceParentDevice, func(*computeDevice) value { return uint64Of(0) }},
	{cl.DevicePartitionMaxSubDevices, func(*computeDevice) value { return uint32Of(0) }},
	{cl.DevicePartitionProperties, func(*computeDevice) value { return uint64Of(0) }},
	{cl.DevicePartitionAffinityDomain, func(*computeDevice) value { return uint64Of(0) }},
	{cl.DevicePartitionType, func(d *computeDevice) value { return bytesOf(d.partition) }},
	{cl.DeviceReferenceCount, func(d *computeDevice) value { return uint32Of(d.references()) }},
}

func unsupported() error { return fail(cl.InvalidOperation, "the device does not support this") }

func clCreateSubDevices(inDevice deviceID, properties properties, outDevices results[deviceID]) error {
	return fail(cl.InvalidValue, "the device cannot be partitioned")
}
func clSVMAlloc(context contextID) (bareAddress, error) { return 0, unsupported() }
func clSVMFree(context contextID) error                 { return unsupported() }
func clEnqueueSVMFree(commandQueue queueID) error       { return unsupported() }
func clEnqueueSVMMemcpy(commandQueue queueID) error     { return unsupported() }
func clEnqueueSVMMemFill(commandQueue queueID) error    { return unsupported() }
func clEnqueueSVMMap(commandQueue queueID) error        { return unsupported() }
func clEnqueueSVMUnmap(commandQueue queueID) error      { return unsupported() }
func clEnqueueSVMMigrateMem(commandQueue queueID) error { return unsupported() }
func clEnqueueNativeKernel(commandQueue queueID) error  { return unsupported() }
func clSetKernelArgSVMPointer(kernel kernelID) error    { return unsupported() }
func clSetKernelExecInfo(kernel kernelID) error         { return unsupported() }
func clCreateProgramWithBuiltInKernels(context contextID, deviceList list[deviceID], kernelNames cString) (programID, error) {
	return 0, fail(cl.InvalidValue, "the device has no built-in kernels")
}
