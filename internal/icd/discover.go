package icd

import (
	"fmt"
	"os"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu"
)

func discover() []device.Device {
	processor, err := cpu.Open()
	if err != nil {
		fmt.Fprintf(os.Stderr, "heddle: no CPU device: %v\n", err)
		return nil
	}
	return []device.Device{processor}
}
