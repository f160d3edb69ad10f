package abi

// The limits of one device-enqueue tree.
const (
	EnqueueTreeEvents      = 1 << 16
	EnqueueTreeRecordBytes = 64 << 20
)

// EnqueueTree is the memory that a kernel launched by the host shares with all the
// kernels that descend from it. They run one at a time. Each leaves records of
// the commands that it enqueues, which the runtime takes before the next starts.
type EnqueueTree struct {
	// DefaultQueue is 0 if there is none.
	DefaultQueue uint64
	// Used is the offset in Records of the next record. It never passes Limit.
	Used, Limit uint64
	// LocalBytes is the most argument-sized local memory that a block can have.
	LocalBytes                      uint64
	MaxGroupSize, PreferredMultiple uint32
	UniformGroups                   uint32
	// Signals counts the calls of set_user_event_status.
	Signals uint32
	// LiveEvents counts the events with references. The search for a free one starts at NextEvent.
	LiveEvents, NextEvent uint32
	// SubGroupSize is that of the blocks, which is the default whatever their parent requires.
	SubGroupSize uint32
	_            [68]byte

	Check   Check
	Events  [EnqueueTreeEvents]DeviceEvent
	Records [EnqueueTreeRecordBytes]byte
}

// DeviceEvent is a clk_event_t. Commands hold references to their own event and to those that they wait for.
type DeviceEvent struct {
	References uint32
	// Status is 0 when complete, negative after a failure, and positive until then.
	Status int32
	// Profile is the address to which Times goes on completion, or 0.
	Profile uint64
	// Times holds the nanoseconds from the start to the end, and to the end of all descendants.
	Times [2]uint64
}

// Record is a command that a kernel has enqueued. It is followed by 8 bytes for
// the index of each event to wait for, 8 for each size of local memory, and the
// block's captures, padded to a multiple of 8.
type Record struct {
	// Block counts the program's blocks from 1; 0 is a marker.
	Block uint32
	// Event counts the tree's events from 1; 0 is none.
	Event                             uint32
	Waits, Locals, CaptureBytes, Dims uint32
	Offset, Global, Local             [3]uint64
}
