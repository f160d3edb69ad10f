package core

import (
	"fmt"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
)

// PipeBytes is the memory that a pipe takes.
func PipeBytes(packetBytes, packets uint32) uint64 {
	return uint64(unsafe.Sizeof(abi.Pipe{})) + uint64(packetBytes)*uint64(packets)
}

// NewPipe makes an empty pipe.
func (c *Context) NewPipe(packetBytes, packets uint32) (*Mem, error) {
	if packetBytes == 0 || packets == 0 {
		return nil, fmt.Errorf("%w: a pipe cannot hold %d packets of %d bytes", ErrValue, packets, packetBytes)
	}
	m, err := c.NewBuffer(BufferOptions{Size: PipeBytes(packetBytes, packets), HostAccess: true})
	if err != nil {
		return nil, err
	}
	m.kind = abi.ArgPipe
	*(*abi.Pipe)(pointerTo(m.addressIn(hostDomain))) = abi.Pipe{
		Write: abi.PipeEnd{Credit: int64(packets)}, Capacity: packets, PacketBytes: packetBytes,
	}
	if spans := m.storage.spans; spans != nil {
		spans[0].current = 1 << hostDomain
	}
	return m, nil
}
