package device

// Virtual is a device whose addresses and memory can be had apart, and joined by the application.
type Virtual interface {
	// Granularity divides the sizes and addresses of all mappings.
	Granularity() (uint64, error)
	// Reserve takes addresses, near the hint if it can. A GPU's are reserved on the host too, so
	// they serve every device.
	Reserve(size, alignment, hint uint64) (uint64, error)
	Unreserve(address, size uint64) error
	NewPhysical(size uint64) (Physical, error)
	// Protect says what this device may do with a mapped range. At first that is nothing.
	Protect(address, size uint64, access Access) error
}

// Physical is memory without an address.
type Physical interface {
	// Map puts the start of the memory at reserved addresses.
	Map(address, size uint64) error
	Unmap(address, size uint64) error
	// Free is called once, when the memory is mapped nowhere.
	Free()
}

// Access is what a device may do with memory.
type Access uint8

// The accesses.
const (
	NoAccess  Access = 0
	ReadOnly  Access = 1
	ReadWrite Access = 3
)
