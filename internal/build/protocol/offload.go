package protocol

// Offload asks for the compilation of one HIP or CUDA source file.
type Offload struct {
	// CUDA chooses CUDA's macros and headers, and not HIP's.
	CUDA bool
	// Path names the source. Files are found before those on disk, by absolute paths.
	Path  string
	Files []Header
	// Flags are clang's, for both passes. HostFlags follow them in the host's.
	Flags, HostFlags []string
	// Architecture is the compute capability that the source is told of, such as 75.
	Architecture uint32
	// Relocatable lets device code refer to that of other files.
	Relocatable bool
	// ApproximateFunctions and ApproximateDivision are the two halves of fast math, for single precision.
	ApproximateFunctions, ApproximateDivision bool
	Debug                                     Debugging
	Product                                   Product
	// RunTime says that there is no host code, and that the source need not include any header.
	RunTime bool
	// EmbedSource keeps the text beside the source lines, for `heddle explain`.
	EmbedSource bool
	// NameExpressions are kernels and addresses of variables, whose symbols are wanted.
	NameExpressions []string

	// SDK is the folder of the headers, and Producer identifies the installation.
	SDK      string
	Producer Digest
	// Host is the triple of the process that asks, and UnsignedChar says what its char is.
	// Device code takes over the host's types.
	Host         string
	UnsignedChar bool
}

// Debugging says whether device code is built for a debugger.
type Debugging uint8

// The choices.
const (
	// DebugLines keeps only source lines.
	DebugLines Debugging = iota
	// DebugOnRequest adds a second build, which `heddle debug` and `heddle check` use.
	DebugOnRequest
	DebugAlways
)

// Product is what an Offload makes.
type Product uint8

// The products.
const (
	// HostCode is an object file with the device image in it, or what HostFlags ask for instead.
	HostCode Product = iota
	// HostOnly leaves out the device's pass, for HostFlags such as -E.
	HostOnly
	DeviceImage
)
