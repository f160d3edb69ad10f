package hip

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

// A module is device code. Each device loads it when it first needs it.
type module struct {
	*build.Image

	mu        sync.Mutex
	managed   map[string]*allocation
	functions map[string]*function
	instances []*instance // by device
	retired   bool
}

// An instance is a module on a device, with variables of its own.
type instance struct {
	module    *module
	context   *context
	program   *core.Program
	kernels   []*core.Kernel
	variables map[string]*allocation
}

// A function is a kernel of a module.
type function struct {
	module      *module
	description *abi.Kernel
	handle      hipFunction_t
	// host is the function's kernelAddress, if it has one. It is guarded by registry.mu.
	host    address
	kernels []atomic.Pointer[core.Kernel] // by device
	// allowedShared is the dynamic shared memory that the application has asked for, plus one.
	allowedShared, carveout atomic.Int32
}

var (
	modules   = newTable[hipModule_t, module]("module")
	functions = newTable[hipFunction_t, function]("function")
)

func (h hipModule_t) resolve(*call) (*module, error) { return modules.find(h, hipErrorInvalidHandle) }

func (h hipFunction_t) resolve(*call) (*function, error) {
	return functions.find(h, hipErrorInvalidHandle)
}

func newModule(image *build.Image) *module {
	return &module{
		Image: image, managed: map[string]*allocation{}, functions: map[string]*function{},
		instances: make([]*instance, len(theMachine().contexts)),
	}
}

// function returns nil if the module has no kernel of that name.
func (m *module) function(name string) *function {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.functions[name] == nil {
		program := &m.Binary.Program
		i := slices.IndexFunc(program.Kernels[:program.FirstBlock()], func(k abi.Kernel) bool { return k.Name == name })
		if i < 0 {
			return nil
		}
		m.functions[name] = &function{module: m, description: &program.Kernels[i], kernels: make([]atomic.Pointer[core.Kernel], len(m.instances))}
	}
	return m.functions[name]
}

func (f *function) on(x *context) (*core.Kernel, error) {
	if k := f.kernels[x.ordinal].Load(); k != nil {
		return k, nil
	}
	f.module.mu.Lock()
	defer f.module.mu.Unlock()
	i, err := f.module.on(x)
	if err != nil {
		return nil, err
	}
	k, err := i.program.NewKernel(f.description.Name)
	if err == nil {
		i.kernels = append(i.kernels, k)
		f.kernels[x.ordinal].Store(k)
	}
	return k, err
}

func (m *module) variable(x *context, name string, missing hipError_t) (*allocation, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i, err := m.on(x)
	if err != nil {
		return nil, err
	}
	if a := cmp.Or(m.managed[name], i.variables[name]); a != nil {
		return a, nil
	}
	return nil, fail(missing, "the device code has no variable %s", name)
}

// on needs mu.
func (m *module) on(x *context) (*instance, error) {
	if i := m.instances[x.ordinal]; i != nil {
		return i, nil
	} else if m.retired {
		return nil, fail(hipErrorInvalidDeviceFunction, "the module has been unloaded")
	}
	p, err := theMachine().core.NewProgramFromBinaries([]device.Device{x.device}, []*build.Binary{m.Binary})
	if err != nil {
		return nil, err
	}
	i := &instance{module: m, context: x, program: p, variables: map[string]*allocation{}}
	if err = p.Build(nil, ""); err == nil {
		err = i.setUpVariables()
	}
	if err != nil {
		i.release()
		return nil, err
	}
	m.instances[x.ordinal] = i
	x.mu.Lock()
	defer x.mu.Unlock()
	x.instances = append(x.instances, i)
	return i, nil
}

// Clang keeps the initial value of a managed variable under this suffix, and a pointer under its name.
const managedSuffix = ".managed"

func (i *instance) setUpVariables() error {
	x, m := i.context, i.module
	variables, err := i.program.Variables(x.device)
	if err != nil {
		return err
	}
	for _, v := range variables {
		if i.variables[v.Name] == nil {
			i.variables[v.Name] = x.adopt(variableMemory, address(v.Address), v.Size)
		}
	}
	for name, initial := range i.variables {
		// No host code has registered those of a module that was loaded by a call.
		if name, ok := strings.CutSuffix(name, managedSuffix); ok && m.managed[name] == nil {
			data, err := x.read(initial.address, initial.size)
			if err != nil {
				return err
			}
			a, err := x.allocate(managedMemory, initial.size, hipMemAttachGlobal)
			if err != nil {
				return err
			}
			a.disown()
			copy(a.address.bytes(a.size), data)
			m.managed[name] = a
		}
	}
	for name, a := range m.managed {
		if pointer := i.variables[name]; pointer != nil {
			if err := cmp.Or(a.pinFor(x), x.write(pointer.address, bytesOf(&a.address))); err != nil {
				return err
			}
		}
	}
	if v := i.variables[heapVariable]; v != nil {
		return x.attachHeap(v)
	}
	return nil
}

// release needs module.mu.
func (i *instance) release() {
	for _, a := range i.variables {
		a.free()
	}
	for _, k := range i.kernels {
		k.Release()
	}
	i.program.Release()
}

func (i *instance) unload() {
	m, x := i.module, i.context
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.instances[x.ordinal] != i {
		return
	}
	m.instances[x.ordinal] = nil
	for _, f := range m.functions {
		f.kernels[x.ordinal].Store(nil)
	}
	x.mu.Lock()
	x.instances = without(x.instances, i)
	x.mu.Unlock()
	i.release()
}

// retire unloads the module. Launches that are under way keep its code.
func (m *module) retire() {
	m.mu.Lock()
	m.retired = true
	instances := slices.Clone(m.instances)
	for _, f := range m.functions {
		functions.remove(f.handle)
	}
	m.mu.Unlock()
	for _, i := range instances {
		if i != nil {
			i.unload()
		}
	}
}

func loadModule(c *call, loaded out[hipModule_t], data []byte) error {
	if err := hipInit(c, 0); err != nil {
		return err
	}
	if _, ok := build.ImageSize(data); !ok {
		return errForeignImage
	}
	image, err := build.DecodeImage(data)
	if err == nil && image.Binary.Kind != build.Executable {
		image.Binary, err = linkBinaries([]*build.Binary{image.Binary})
	}
	if err != nil {
		return err
	}
	return loaded.give(modules.add(newModule(image)))
}

//api:only cuModuleLoad
func hipModuleLoad(c *call, module out[hipModule_t], path cString) error {
	if path.text() == "" {
		return invalid("there is no path")
	}
	data, err := os.ReadFile(path.text())
	if errors.Is(err, fs.ErrNotExist) {
		return fail(hipErrorFileNotFound, "%v", err)
	} else if err != nil {
		return fail(hipErrorOperatingSystem, "%v", err)
	}
	return loadModule(c, module, data)
}

//api:only cuModuleLoadData cuModuleLoadFatBinary
func hipModuleLoadData(c *call, module out[hipModule_t], image constAddress) error {
	data, err := imageAt(image)
	if err != nil {
		return err
	}
	return loadModule(c, module, data)
}

// hipModuleLoadDataEx has nothing to log. The other options are hints for a compiler that does not run here.
//
//api:only cuModuleLoadDataEx
func hipModuleLoadDataEx(c *call, module out[hipModule_t], image constAddress, numOptions uint32, options pointer[hipJitOption], optionValues pointer[address]) error {
	logs := readLinkOptions(options.list(uint64(numOptions)), optionValues.list(uint64(numOptions)))
	err := hipModuleLoadData(c, module, image)
	logs.report("", err)
	return err
}

//api:only cuModuleUnload
func hipModuleUnload(_ *call, module hipModule_t) error {
	if module == 0 {
		return fail(hipErrorInvalidHandle, "the module is NULL")
	}
	m, err := modules.take(module, hipErrorNotFound)
	if err != nil {
		return err
	}
	m.mu.Lock()
	instances := slices.Clone(m.instances)
	m.mu.Unlock()
	for _, i := range instances {
		if i != nil && len(i.variables) > 0 { // Copies of variables do not keep the program.
			err = cmp.Or(err, i.context.synchronise())
		}
	}
	m.retire()
	for _, a := range m.managed {
		a.free()
	}
	return err
}

//api:only cuModuleGetFunction
func hipModuleGetFunction(_ *call, function out[hipFunction_t], module *module, name cString) error {
	if name.text() == "" {
		return invalid("there is no name")
	}
	f := module.function(name.text())
	if f == nil {
		return fail(hipErrorNotFound, "the module has no kernel %s", name.text())
	}
	return function.give(functions.handleOf(f, &f.handle))
}

//api:only cuModuleGetGlobal
func hipModuleGetGlobal(c *call, ptr pointer[hipDeviceptr_t], bytes pointer[size_t], module *module, name cString) error {
	x, err := c.current()
	if err != nil {
		return err
	} else if name.text() == "" || ptr == 0 && bytes == 0 {
		return invalid("there is no name, or no place for a result")
	}
	a, err := module.variable(x, name.text(), hipErrorNotFound)
	if err != nil {
		return err
	}
	ptr.set(a.address)
	return bytes.give(a.size)
}

func hipGetSymbolAddress(_ *call, ptr out[address], symbol variable) error {
	return ptr.give(symbol.address)
}

func hipGetSymbolSize(_ *call, size out[size_t], symbol variable) error {
	return size.give(symbol.size)
}
