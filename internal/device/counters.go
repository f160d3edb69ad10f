package device

// Counter is something that the processor or the operating system counts while a command runs.
type Counter uint8

// The counters. On the CPU they cover every thread that ran the command, outside the operating system.
const (
	Cycles Counter = iota
	Instructions
	CacheMisses
	BranchMisses
	PageFaults
	ThreadNanoseconds
	// Registers counts those of one work-item on a GPU.
	Registers
	// Occupancy is the percentage of a GPU's resident threads that a launch's kernel can fill.
	Occupancy
	counterKinds
)

func (c Counter) String() string {
	return [...]string{"cycles", "instructions", "cache misses", "branch misses", "page faults", "thread nanoseconds", "registers", "occupancy"}[c]
}

// Counters is what was counted during one command.
type Counters struct {
	Values [counterKinds]uint64
	// Offered has bit 1<<c set for each counter c that the machine offers.
	Offered uint32
}

// Get returns a count, and whether the machine offers it.
func (c *Counters) Get(counter Counter) (value uint64, ok bool) {
	if c == nil || c.Offered&(1<<counter) == 0 {
		return 0, false
	}
	return c.Values[counter], true
}
