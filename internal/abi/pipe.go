package abi

// PipeEnd counts the packets that have passed one end of a pipe.
type PipeEnd struct {
	// Credit is how many more packets this end may reserve.
	Credit                         int64
	Reserved, Committed, Published uint64
	_                              [32]byte
}

// Pipe is the header of a pipe's memory. The packets follow it, with no padding.
type Pipe struct {
	Read, Write           PipeEnd
	Capacity, PacketBytes uint32
	_                     [120]byte
}
