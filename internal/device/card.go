package device

import "github.com/heddle-cl/heddle/internal/image"

// Card is a device on the PCI bus, with memory of its own.
type Card interface {
	Board() *Board
	// FreeBytes returns how much of the memory no process uses.
	FreeBytes() (uint64, error)
	// Reaches reports whether the card can copy straight from a device's memory.
	Reaches(peer Device) bool
	// Connect readies such copies, and reports whether they can be made.
	Connect(peer Device) bool
	// Describe returns what image.Layout.Argument takes, for an image at an address on the card.
	Describe(layout *image.Layout, pixels uint64) (Memory, error)
}

// Board describes a card's hardware. It never changes.
type Board struct {
	PCIDomain, PCIBus, PCIDevice uint32
	// ProductID is the PCI device id, or 0 if the system does not tell.
	ProductID uint32
	// Major and Minor are the compute capability.
	Major, Minor uint32

	RegistersPerGroup  uint32
	SchedulersPerUnit  uint32
	LocalBytesPerUnit  uint32
	LocalBanks         uint32
	ThreadsPerUnit     uint32
	GroupsPerUnit      uint32
	MemoryBusBits      uint32
	MemoryClockKHz     func() uint32 // like Info.ClockMHz
	CopyEngines        uint32
	HardwareQueues     uint32
	PreferredGroupSize uint64

	// Integrated says that the memory is a part of the host's.
	Integrated bool
	// Watchdog says that the driver stops long kernels.
	Watchdog bool
}
