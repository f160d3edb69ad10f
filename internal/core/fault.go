package core

import (
	"errors"
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/device"
)

// explain adds what the command knows to a device's error.
func (c *Command) explain(err error) error {
	if c.kernel == nil {
		return err
	}
	return fmt.Errorf("kernel %s: %w%s", c.kernel.Name, err, c.describeFault(err))
}

// describeFault says where in the range and near which buffer a launch faulted.
func (c *Command) describeFault(err error) string {
	var fault *device.FaultError
	if !errors.As(err, &fault) {
		return ""
	}
	var text strings.Builder
	if fault.HasItems {
		dims := c.work.Launch.Dims
		if fault.HasGroup {
			fmt.Fprintf(&text, " in work-group %v,", fault.Group[:dims])
		}
		fmt.Fprintf(&text, " among global ids %v to %v", fault.FirstItem[:dims], fault.LastItem[:dims])
	}
	if fault.HasAddress {
		text.WriteString(c.describeAddress(fault.Address))
	}
	return text.String()
}

func (c *Command) describeAddress(address uint64) string {
	const nullPage = 4096
	if address < nullPage {
		return "; that is a null pointer"
	}
	description, nearest := "", ^uint64(0)
	for _, u := range c.uses {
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
