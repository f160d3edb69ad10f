package gpu

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/device"
	driver "github.com/heddle-cl/heddle/internal/device/gpu/cuda"
	"github.com/heddle-cl/heddle/internal/settings"
)

// queuesVariable is how the driver is told the number of hardware queues, before it starts.
const queuesVariable = "CUDA_DEVICE_MAX_CONNECTIONS"

func applyQueueSetting() error {
	if queues := settings.GPUQueues.Get(); queues != 0 {
		return os.Setenv(queuesVariable, strconv.Itoa(queues))
	}
	return nil
}

func readBoard(attribute func(driver.Attribute) uint64) device.Board {
	// These are the same on every architecture since Volta.
	const schedulers, banks, usualQueues, mostQueues = 4, 32, 8, 32
	read := func(a driver.Attribute) uint32 { return uint32(attribute(a)) }
	b := device.Board{
		PCIDomain: read(driver.PCIDomain), PCIBus: read(driver.PCIBus), PCIDevice: read(driver.PCIDevice),
		Major: read(driver.CapabilityMajor), Minor: read(driver.CapabilityMinor),
		RegistersPerGroup:  read(driver.RegistersPerBlock),
		SchedulersPerUnit:  schedulers,
		LocalBytesPerUnit:  read(driver.SharedBytesPerProcessor),
		LocalBanks:         banks,
		MemoryBusBits:      read(driver.MemoryBusBits),
		CopyEngines:        read(driver.CopyEngines),
		HardwareQueues:     usualQueues,
		PreferredGroupSize: usualThreads,
		Integrated:         read(driver.Integrated) != 0,
		Watchdog:           read(driver.KernelTimeout) != 0,
	}
	if queues, err := strconv.Atoi(os.Getenv(queuesVariable)); err == nil && queues > 0 {
		b.HardwareQueues = uint32(min(queues, mostQueues))
	}
	text, _ := os.ReadFile(fmt.Sprintf("/sys/bus/pci/devices/%04x:%02x:%02x.0/device", b.PCIDomain, b.PCIBus, b.PCIDevice))
	if id, err := strconv.ParseUint(strings.TrimSpace(string(text)), 0, 16); err == nil {
		b.ProductID = uint32(id)
	}
	return b
}

// Board describes the GPU's hardware.
func (d *Device) Board() *device.Board { return &d.board }

// FreeBytes counts the pool's idle memory as free.
func (d *Device) FreeBytes() (uint64, error) {
	if err := d.open(); err != nil {
		return 0, err
	}
	free, err := d.context.FreeBytes()
	return free + d.memory.idleSize(), d.explain(err)
}

// Reaches reports whether peer is this GPU, or one whose memory it can address.
func (d *Device) Reaches(peer device.Device) bool {
	other, ok := peer.(*Device)
	return ok && (other == d || d.handle.Reaches(other.handle))
}

// Connect maps a peer's memory into the GPU's address space.
func (d *Device) Connect(peer device.Device) bool {
	other, _ := peer.(*Device)
	return other == d || d.Reaches(peer) && d.open() == nil && other.open() == nil && d.context.EnablePeer(other.context) == nil
}
