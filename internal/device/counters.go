package device

// Counter is something that the processor or the operating system counts while a command runs.
type Counter uint8

// The counters. They cover every thread that ran the command, outside the operating system.
const (
	Cycles Counter = iota
	Instructions
	CacheMisses
	BranchMisses
	PageFaults
	ThreadNanoseconds
	counterKinds
)

func (c Counter) String() string {
	return [...]string{"cycles", "instructions", "cache misses", "branch misses", "page faults", "thread nanoseconds"}[c]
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
