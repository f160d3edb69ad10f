package icd

import "github.com/heddle-cl/heddle/internal/cl"

var pipeLimitInfo = deviceTable{
	{cl.DevicePipeSupport, func(d *computeDevice) value { return boolOf(d.hasPipes()) }},
	{cl.DeviceMaxPipeArgs, func(*computeDevice) value { return uint32Of(0) }},
	{cl.DevicePipeMaxActiveReservations, func(*computeDevice) value { return uint32Of(0) }},
	{cl.DevicePipeMaxPacketSize, func(*computeDevice) value { return uint32Of(0) }},
}

func clCreatePipe(context contextID, flags cl.MemBits, pipePacketSize, pipeMaxPackets uint32, properties properties) (memID, error) {
	if _, err := context.get(); err != nil {
		return 0, err
	}
	return 0, fail(cl.InvalidOperation, "no device of the context supports pipes")
}

func clGetPipeInfo(pipe memID, paramName cl.Enum, paramValue reply) error {
	m, err := pipe.get()
	if err != nil {
		return err
	}
	return m.mustBe(cl.MemObjectPipe)
}
