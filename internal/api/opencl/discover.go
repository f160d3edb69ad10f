package opencl

import (
	"fmt"
	"os"

	"github.com/heddle-cl/heddle/internal/device"
	hardware "github.com/heddle-cl/heddle/internal/device/roots"
)

func discover() []device.Device {
	if err := hardware.CPU().Err; err != nil && logFailures {
		fmt.Fprintf(os.Stderr, "heddle: no CPU device: %v\n", err)
	}
	return hardware.All()
}
