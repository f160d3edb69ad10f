package llvm

// The address spaces of spir64.
const (
	PrivateSpace = iota
	GlobalSpace
	ConstantSpace
	LocalSpace
	GenericSpace
)
