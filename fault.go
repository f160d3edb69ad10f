package heddle

import (
	"errors"
	"fmt"
	"sync"

	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

// FaultError is the error of a kernel that faulted, as by an access outside its memory. The errors
// of the commands behind it wrap it. A GPU is of no more use to the process after a fault.
type FaultError struct {
	// Kernel is the kernel's name. A GPU reports a fault late, and may blame a later command.
	// It is empty if that is not a launch.
	Kernel string
	// Cause is a few words, such as "invalid memory access" or "stack overflow".
	Cause string
	// Address is the address that was accessed, if HasAddress.
	Address    uint64
	HasAddress bool
	// Line is the file and line of the fault, if the program was built with -g.
	Line string

	message string
}

// Error also names the work-items and the nearest buffer, where the device can tell.
func (e *FaultError) Error() string { return e.message }

// exportFault turns a device's fault into a FaultError, and returns other errors as they are.
func exportFault(err error) error {
	fault, ok := errors.AsType[*device.FaultError](err)
	if !ok {
		return err
	}
	exported := &FaultError{Cause: fault.Cause, Address: fault.Address, HasAddress: fault.HasAddress, Line: fault.Line, message: err.Error()}
	if launch, ok := errors.AsType[*core.LaunchError](err); ok {
		exported.Kernel = launch.Kernel
	}
	return exported
}

// faults is what a queue knows of the faults in its group. The core tells a command behind a fault
// only that it did not run, and tells other queues nothing.
type faults struct {
	mu sync.Mutex
	// cause is the first fault since a wait has last returned one. Failing that, it is that one.
	cause error
	// unseen says that no wait has returned cause yet.
	unseen bool
}

// noteFault runs under the core's lock.
func (q *Queue) noteFault(err error) {
	q.group.faulted.Store(true)
	for _, member := range q.group.queues {
		f := &member.faults
		f.mu.Lock()
		if !f.unseen {
			f.cause, f.unseen = exportFault(err), true
		}
		f.mu.Unlock()
	}
}

// report returns what a wait makes of its command's error, which may be nil.
func (q *Queue) report(err error) error {
	// A queue on its own fails every command behind a fault, so one that succeeded came before it.
	if err == nil && len(q.group.queues) == 1 {
		return nil
	}
	f := &q.faults
	f.mu.Lock()
	defer f.mu.Unlock()
	unseen := f.unseen
	f.unseen = false
	if err == nil && unseen || errors.Is(err, core.ErrDependency) && f.cause != nil {
		return fmt.Errorf("%w: %w", core.ErrDependency, f.cause)
	}
	return exportFault(err)
}
