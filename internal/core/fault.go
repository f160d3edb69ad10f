package core

import (
	"errors"
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/device"
)

// LaunchError is a device's error in a launch.
type LaunchError struct {
	// Kernel is the name of the kernel.
	Kernel string
	err    error
}

func (e *LaunchError) Error() string { return e.err.Error() }
func (e *LaunchError) Unwrap() error { return e.err }

// explainFault adds what a command knows to a device's error.
func explainFault(c *Command, err error) error {
	if c.kernel == nil {
		return err
	}
	return &LaunchError{c.kernel.Name, fmt.Errorf("kernel %s: %w%s", c.kernel.Title(), err, describeFault(c, err))}
}

// describeFault says where in the range and near which buffer a launch faulted.
func describeFault(c *Command, err error) string {
	var fault *device.FaultError
	if !errors.As(err, &fault) {
		return ""
	}
	var text strings.Builder
	if fault.Line != "" {
		fmt.Fprintf(&text, " at %s", fault.Line)
	}
	if fault.HasItems {
		dims := c.work.Launch.Dims
		if fault.HasGroup {
			fmt.Fprintf(&text, " in work-group %v,", fault.Group[:dims])
		}
		fmt.Fprintf(&text, " among global ids %v to %v", fault.FirstItem[:dims], fault.LastItem[:dims])
	}
	if fault.HasAddress {
		text.WriteString(describeAddress(c.uses, fault.Address))
	}
	return text.String()
}

func describeAddress(uses []use, address uint64) string {
	const nullPage = 4096
	if address < nullPage {
		return "; that is a null pointer"
	}
	description, nearest := "", ^uint64(0)
	for _, u := range uses {
		start := u.mem.addressIn(u.domain)
		distance, relation := uint64(0), "inside"
		if end := start + u.mem.size; address >= end {
			distance, relation = address-end, fmt.Sprintf("%d bytes past the end of", address-end)
		} else if address < start {
			distance, relation = start-address, fmt.Sprintf("%d bytes before", start-address)
		}
		if distance < nearest && u.argument >= 0 {
			nearest = distance
			description = fmt.Sprintf("; that is %s the nearest buffer, argument %d (%d bytes at %#x)", relation, u.argument, u.mem.size, start)
		}
	}
	return description
}
