package device

import "fmt"

// Ticket names a command by its place on an executor. Tickets are above zero
// and rise by one with each command.
type Ticket uint64

// Executor runs commands in the order of their submission. It never calls the
// core: the core asks how far it has come, and has a goroutine call Wait when
// the end of a command must be noticed at once.
//
// Submit, Ended and Retire are called one at a time, under a lock that the
// whole context shares, so they must not wait for the device. Wait is called
// from any number of threads at any time.
type Executor interface {
	// Submit queues a command, which then starts without any further call. The
	// command and all that it refers to stay unchanged until it is retired. After
	// an error the command has no ticket. Submitting OpMarker without fences
	// cannot fail: a lost device reports that from Retire.
	Submit(command *Command) (Ticket, error)
	// Ended returns the last ticket up to which all commands have ended. It is at
	// least any ticket for which Wait has returned, or that an ended command of
	// another executor had as a fence.
	Ended() Ticket
	// Wait returns when the command has ended, which may be long ago.
	Wait(ticket Ticket, mode WaitMode)
	// Retire is called once for each ended command, in order. It writes out what
	// the command printed. When a command fails, those submitted before it is
	// retired, and those with a fence on any of these, need not run.
	Retire(ticket Ticket) Outcome
	// Close is called once, when every command is retired. Calls to Wait may still
	// be in progress or begin late, and must return.
	Close()
}

// Flusher is an Executor that may keep commands back for about a millisecond, to start several
// together. Flush is called like Submit, and starts them at once, as does an Eager Wait.
type Flusher interface {
	Flush()
}

// Inliner is an Executor that can run a brief command on the calling thread, without a ticket.
type Inliner interface {
	// RunInline ignores the command's fences and does not profile it. If it did not run, nothing
	// has changed. It is called only while every command is retired, and never during a call of
	// Submit or Retire, but not under the context's lock.
	RunInline(command *Command) (ran bool, err error)
}

// ExecutorOptions describes the queue that an executor serves.
type ExecutorOptions struct {
	Priority Level
	// Throttle says how long a waiting thread may poll before it sleeps.
	Throttle Level
	// ReservedUnits, if not 0, is how many compute units serve this executor alone.
	ReservedUnits uint32
	// Within, if not nil, is an executor whose compute units this one uses. It outlives this one.
	Within Executor
}

// Level is the strength of a hint.
type Level int8

// The levels.
const (
	Low Level = iota - 1
	Medium
	High
)

// WaitMode says how a thread may spend its wait.
type WaitMode uint8

const (
	// Eager is an application's thread: it may poll briefly, or run the commands.
	Eager WaitMode = iota
	// Idle is a goroutine of the core's: it should sleep.
	Idle
	// HelpOnly is an application's thread with other executors to wait for: it runs what it can,
	// and may return before the command has ended. Only a device with ParallelCommands sees it.
	HelpOnly
)

// Outcome is how a command ended.
type Outcome struct {
	Err error
	// Part is the index within a batch of the command that failed, if HasPart.
	Part    int
	HasPart bool
	// Start and End are on the clock of Now, for a command that set Profile.
	Start, End int64
	Spans      []Span
	// Counters is nil unless they were asked for and anything was counted.
	Counters *Counters
}

// Span is a run of work-groups, by linear index, on one thread. Threads below
// Info.ComputeUnits are the device's own; the others are the application's.
// It has the layout of cl_group_span_heddle.
type Span struct {
	First, Count uint64
	Thread       int
	Start, End   int64
}

// Fence is a command on another executor of the same device. That executor
// stays open until Submit returns.
type Fence struct {
	Executor Executor
	Ticket   Ticket
}

// Op says what a command does.
type Op uint8

// The operations. Each reads the field of Command that has its name.
const (
	OpMarker Op = iota
	OpCopy
	OpFill
	OpLaunch
	OpBatch
)

// Command is one piece of work.
type Command struct {
	Op      Op
	Profile bool
	// Count asks, with Profile, for counters and for the spans of a launch.
	Count bool
	// Awaited says that the submitting thread will call Wait at once.
	Awaited bool
	// Observed says that the command has an event, so that somebody may wait for
	// it and not for those after it.
	Observed bool
	// Ran is for Submit to set, if the command has ended within the call.
	Ran bool
	// After lists commands that must end before this one starts.
	After []Fence

	Launch Launch
	Copy   Copy
	Fill   Fill
	Batch  *Batch
}

// Batch is one or more copies, fills and launches that run in order as one command.
// It may be submitted many times, to any executor of one device in one context.
type Batch struct {
	Commands []Command
	// Code and Free are the device's own, and Submit may set them. Free is called
	// once, when no command uses the batch.
	Code any
	Free func()
}

// Place is the first byte of a box of memory, and the box's layout.
type Place struct {
	Address uint64
	// Host says that Address is in host memory and not in the device's.
	Host                 bool
	RowPitch, SlicePitch uint64
}

// Extent is the size of a box: bytes in a row, rows in a slice, and slices.
// None is zero. A pitch matters only where the extent that it steps is above 1.
type Extent [3]uint64

// Copy moves a box of bytes. Either end, or both, may be host memory.
type Copy struct {
	To, From Place
	Extent   Extent
}

// MaxPattern is the size of the longest fill pattern.
const MaxPattern = 128

// Fill repeats a pattern over a box. The pattern's size divides Extent[0], and
// is a power of two except for the pixels of three-channel images.
type Fill struct {
	To      Place
	Extent  Extent
	Pattern []byte
}

// FaultError is the error of a command that the hardware stopped.
type FaultError struct {
	// Cause is a few words, such as "invalid memory access".
	Cause string
	// BadAccess says that the cause is an access to memory.
	BadAccess bool
	// Address is the address that was accessed, if HasAddress.
	Address    uint64
	HasAddress bool
	// FirstItem and LastItem bound the global ids that were running, if HasItems.
	FirstItem, LastItem [3]uint64
	HasItems            bool
	// Group is the work-group that was running, if HasGroup.
	Group    [3]uint64
	HasGroup bool
	// Instruction is the address of the one that faulted, or 0. Line is its file and line, if the code has them.
	Instruction uintptr
	Line        string
}

func (f *FaultError) Error() string {
	if f.HasAddress {
		return fmt.Sprintf("%s at address %#x", f.Cause, f.Address)
	}
	return f.Cause
}
