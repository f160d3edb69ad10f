package hip

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/build"
)

// record mirrors struct record in stub/hip/hip.h.
type record struct {
	next    atomic.Pointer[record]
	kind    uintptr
	image   *record
	address address
	name    cString
	size    uint64
}

const (
	addImage = iota
	addFunction
	addVariable
	addManaged
	removeImage
)

// registeredImage is the device code of one source file of the program.
type registeredImage struct {
	*record
	managed []*allocation
	names   []cString // of managed
	module  *module   // nil until it is first used
	err     error
}

// registry holds what the stub's log has announced. It reads nothing that a record points to until
// that is used, because the library that it is in may have been closed since.
var registry = struct {
	mu     sync.RWMutex
	read   *record // the last record that has been read
	images map[*record]*registeredImage
	// Several images may announce one inline function or variable.
	symbols   map[address][]*record
	functions map[address]*function
}{images: map[*record]*registeredImage{}, symbols: map[address][]*record{}, functions: map[address]*function{}}

// readRecords needs registry.mu.
func readRecords() {
	for r := registry.read.next.Load(); r != nil; r = r.next.Load() {
		registry.read = r
		image := registry.images[r.image]
		switch {
		case r.kind == addImage:
			registry.images[r] = &registeredImage{record: r}
		case image == nil:
		case r.kind == removeImage:
			image.remove()
		default:
			registry.symbols[r.address] = append(registry.symbols[r.address], r)
		}
		if r.kind == addManaged && image != nil {
			image.managed, image.names = append(image.managed, adoptManaged(r.address, r.size)), append(image.names, r.name)
		}
	}
}

// catchUp makes the managed variables of all loaded libraries known.
func catchUp() {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	readRecords()
}

func (image *registeredImage) remove() {
	delete(registry.images, image.record)
	for host, records := range registry.symbols {
		if left := slices.DeleteFunc(records, func(r *record) bool { return r.image == image.record }); len(left) == 0 {
			delete(registry.symbols, host)
		} else {
			registry.symbols[host] = left
		}
	}
	if image.module == nil {
		return
	}
	for host, f := range registry.functions {
		if f.module == image.module {
			delete(registry.functions, host)
		}
	}
	// The library's kernels may be running, and the process may be exiting under them: so no wait.
	image.module.retire()
}

// load says itself why it fails, since few programs check a launch.
func (image *registeredImage) load() (*module, error) {
	if image.module == nil && image.err == nil {
		if image.err = image.decode(); image.err != nil {
			fmt.Fprintf(os.Stderr, "heddle: cannot load the program's device code: %v\n", image.err)
		}
	}
	return image.module, image.err
}

// decode links relocatable code with all the rest in its executable or library.
func (image *registeredImage) decode() error {
	decoded, err := decodeAt(image.address)
	if err != nil {
		return err
	}
	parts := []*registeredImage{image}
	if decoded.Binary.Kind != build.Executable {
		if parts, err = image.link(decoded); err != nil {
			return err
		}
	}
	m := newModule(decoded)
	for _, part := range parts {
		part.module = m
		for i, a := range part.managed {
			m.managed[part.names[i].text()] = a
		}
	}
	return nil
}

// link replaces the binary by the linked one, and returns the images that went into that.
func (image *registeredImage) link(decoded *build.Image) (parts []*registeredImage, err error) {
	var neighbours []*registeredImage
	for _, other := range registry.images {
		if other.name == image.name && other.module == nil {
			neighbours = append(neighbours, other)
		}
	}
	slices.SortFunc(neighbours, func(a, b *registeredImage) int { return cmp.Compare(a.address, b.address) }) // for the cache
	var objects []*build.Binary
	for _, other := range neighbours {
		part, err := decodeAt(other.address)
		if err != nil {
			return nil, err
		}
		if part.Binary.Kind != build.Executable {
			parts, objects = append(parts, other), append(objects, part.Binary)
		}
	}
	decoded.Binary, err = linkBinaries(objects)
	return parts, err
}

func linkBinaries(objects []*build.Binary) (*build.Binary, error) {
	linked, log, err := build.Link(objects, build.LinkOptions{})
	if err != nil {
		return nil, fail(hipErrorSharedObjectSymbolNotFound, "linking device code: %v\n%s", err, log)
	}
	return linked, nil
}

// imageAt returns the bytes of the device image that starts at an address.
func imageAt(start address) ([]byte, error) {
	if start == 0 {
		return nil, isNull("the image")
	}
	size, ok := build.ImageSize(start.bytes(build.ImageHeaderBytes))
	if !ok {
		return nil, errForeignImage
	}
	return start.bytes(size), nil
}

var errForeignImage = fail(hipErrorInvalidImage, "this is no device image of Heddle's: PTX and the vendors' binaries cannot be loaded")

func decodeAt(start address) (*build.Image, error) {
	data, err := imageAt(start)
	if err != nil {
		return nil, err
	}
	return build.DecodeImage(data)
}

// registered returns the module and the device's name of what a host address stands for. It needs registry.mu.
func registered(host address, isFunction bool) (m *module, name string, err error) {
	readRecords()
	records := registry.symbols[host]
	if len(records) == 0 || records[0].kind == addFunction != isFunction {
		return nil, "", nil
	}
	m, err = registry.images[records[0].image].load()
	return m, records[0].name.text(), err
}

// kernelAddress is what stands for a kernel in host code.
type kernelAddress address

// A hostKernel is a function that was named by its kernelAddress.
type hostKernel struct{ *function }

func (k kernelAddress) resolve(*call) (hostKernel, error) {
	registry.mu.RLock()
	f := registry.functions[address(k)]
	upToDate := registry.read.next.Load() == nil
	registry.mu.RUnlock()
	if f != nil && upToDate {
		return hostKernel{f}, nil
	}
	registry.mu.Lock()
	defer registry.mu.Unlock()
	m, name, err := registered(address(k), true)
	switch {
	case err != nil:
	case m == nil:
		f, err = functions.find(hipFunction_t(k), hipErrorInvalidDeviceFunction)
	default:
		if f = m.function(name); f == nil {
			return hostKernel{}, fail(hipErrorInvalidDeviceFunction, "the device code has no kernel %s", name)
		}
		registry.functions[address(k)], f.host = f, address(k)
	}
	return hostKernel{f}, err
}

// symbolAddress is what stands for a device variable in host code.
type symbolAddress address

// A variable is the memory of a symbol on the thread's device.
type variable struct{ *allocation }

func (s symbolAddress) resolve(c *call) (variable, error) {
	x, err := c.current()
	if err != nil {
		return variable{}, err
	}
	m, name, err := s.registered()
	if m == nil {
		return variable{}, cmp.Or(err, fail(hipErrorInvalidSymbol, "%#x is no device variable", s))
	}
	a, err := m.variable(x, name, hipErrorInvalidSymbol)
	return variable{a}, err
}

func (s symbolAddress) registered() (m *module, name string, err error) {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	return registered(address(s), false)
}
