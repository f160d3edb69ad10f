package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

const (
	maxPipeArgs        = 128
	maxPipePacketBytes = 1 << 20
	// maxPipeReservations is only a figure to report: a reservation takes no memory.
	maxPipeReservations = 64

	pipeFlags = cl.MemReadWrite | cl.MemHostNoAccess
)

var pipeLimitInfo = deviceTable{
	{cl.DevicePipeSupport, func(d *computeDevice) value { return boolOf(d.hasPipes()) }},
	{cl.DeviceMaxPipeArgs, func(d *computeDevice) value { return uint32Of(when(d.hasPipes(), maxPipeArgs)) }},
	{cl.DevicePipeMaxActiveReservations, func(d *computeDevice) value { return uint32Of(when(d.hasPipes(), maxPipeReservations)) }},
	{cl.DevicePipeMaxPacketSize, func(d *computeDevice) value { return uint32Of(when(d.hasPipes(), maxPipePacketBytes)) }},
}

type pipeShape struct{ packetBytes, packets uint32 }

func clCreatePipe(context contextID, flags cl.MemBits, pipePacketSize, pipeMaxPackets uint32, properties properties) (memID, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	if err := c.require((*computeDevice).hasPipes, "pipes"); err != nil {
		return 0, err
	}
	switch {
	case flags&^pipeFlags != 0:
		return 0, fail(cl.InvalidValue, "%v is not a flag of a pipe", flags&^pipeFlags)
	case len(properties.pairs()) > 0:
		return 0, fail(cl.InvalidValue, "properties must be NULL")
	case pipePacketSize == 0 || pipePacketSize > maxPipePacketBytes:
		return 0, fail(cl.InvalidPipeSize, "pipe_packet_size is %d; it must be from 1 to %d", pipePacketSize, maxPipePacketBytes)
	case pipeMaxPackets == 0:
		return 0, fail(cl.InvalidPipeSize, "pipe_max_packets is 0")
	}
	if err := c.checkAllocation(core.PipeBytes(pipePacketSize, pipeMaxPackets), cl.MemObjectAllocationFailure); err != nil {
		return 0, err
	}
	m := &memory{context: c, kind: cl.MemObjectPipe, flags: flags | when(flags == 0, pipeFlags), pipe: pipeShape{pipePacketSize, pipeMaxPackets}}
	m.core, err = c.core.NewPipe(pipePacketSize, pipeMaxPackets)
	if err != nil {
		return 0, err
	}
	return m.register()
}

var pipeInfo = infoTable[pipeShape]{
	{cl.PipePacketSize, func(p pipeShape) value { return uint32Of(p.packetBytes) }},
	{cl.PipeMaxPackets, func(p pipeShape) value { return uint32Of(p.packets) }},
	{cl.PipeProperties, func(pipeShape) value { return nil }},
}

func clGetPipeInfo(pipe memID, paramName cl.Enum, paramValue reply) error {
	m, err := pipe.get()
	if err != nil {
		return err
	}
	if err := m.mustBe(cl.MemObjectPipe); err != nil {
		return err
	}
	return pipeInfo.query(m.pipe, paramName, paramValue)
}
