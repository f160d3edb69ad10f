package opencl

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/cl"
)

type platformID uintptr

type platformObject struct{ object }

// platform is the only platform. It has the first root handle.
var platform platformObject

func (*platformObject) noun() string { return "platform" }
func (*platformObject) dispose()     {}

func startPlatform() {
	build.SetHome(host.directory.text())
	handles.roots = make([]*object, host.rootCount)
	platform.publishRoot(&platform, 0)
}

// check lets NULL stand for our platform, which the specification leaves to us.
func (id platformID) check() error {
	if id == 0 {
		return nil
	}
	_, err := lookup[*platformObject](uintptr(id), cl.InvalidPlatform)
	return err
}

func (r results[T]) check(name string) error {
	if r.first != nil && r.count == 0 {
		return fail(cl.InvalidValue, "%s is set, but num_entries is 0", name)
	}
	if r.first == nil && r.countRet == nil {
		return fail(cl.InvalidValue, "%s and the place for their number are both NULL", name)
	}
	return nil
}

func clGetPlatformIDs(platforms results[platformID]) error {
	if err := platforms.check("platforms"); err != nil {
		return err
	}
	platforms.write([]platformID{platformID(platform.handle)})
	return nil
}

func clIcdGetPlatformIDsKHR(platforms results[platformID]) error { return clGetPlatformIDs(platforms) }

var platformInfo = infoTable[struct{}]{
	{cl.PlatformProfile, func(struct{}) value { return stringOf("FULL_PROFILE") }},
	{cl.PlatformVersion, func(struct{}) value { return stringOf(platformVersion().text()) }},
	{cl.PlatformNumericVersion, func(struct{}) value { return uint32Of(platformVersion().numeric()) }},
	{cl.PlatformName, func(struct{}) value { return stringOf("Heddle") }},
	{cl.PlatformVendor, func(struct{}) value { return stringOf("Heddle") }},
	{cl.PlatformExtensions, func(struct{}) value { return namesOf(platformExtensions(), " ") }},
	{cl.PlatformExtensionsWithVersion, func(struct{}) value { return versionsOf(platformExtensions()) }},
	{cl.PlatformHostTimerResolution, func(struct{}) value { return uint64Of(1) }},
	{cl.PlatformSemaphoreTypesKHR, func(struct{}) value { return uint32Of(cl.SemaphoreTypeBinary) }},
	{cl.PlatformSemaphoreImportHandleTypesKHR, semaphoreHandleTypes[struct{}]},
	{cl.PlatformSemaphoreExportHandleTypesKHR, semaphoreHandleTypes[struct{}]},
	{cl.PlatformIcdSuffixKHR, func(struct{}) value { return stringOf("HEDDLE") }},
}

func clGetPlatformInfo(platform platformID, paramName cl.Enum, paramValue reply) error {
	if err := platform.check(); err != nil {
		return err
	}
	return platformInfo.query(struct{}{}, paramName, paramValue)
}

// isExtensionFunction reports whether clGetExtensionFunctionAddress knows a name: those with a
// vendor's suffix or for OpenGL, but not EGL's. The loader also asks for clGetPlatformInfo that way,
// and may be too old to export the newest core function.
func isExtensionFunction(name string) bool {
	suffix := name[len(strings.TrimRight(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")):]
	return (len(suffix) >= 3 || strings.Contains(name, "GL")) && !strings.Contains(name, "EGL") ||
		name == "clGetPlatformInfo" || name == "clGetKernelSuggestedLocalWorkSize"
}

func clGetExtensionFunctionAddress(funcName cString) (bareAddress, error) {
	return bareAddress(functionNames[funcName.text()]), nil
}

func clGetExtensionFunctionAddressForPlatform(platform platformID, funcName cString) (bareAddress, error) {
	if err := platform.check(); err != nil {
		return 0, err
	}
	return clGetExtensionFunctionAddress(funcName)
}

// Unloading is a hint. The compiler is a process of its own, which costs the application nothing.
func clUnloadPlatformCompiler(platform platformID) error {
	_, err := lookup[*platformObject](uintptr(platform), cl.InvalidPlatform)
	return err
}

func clUnloadCompiler() error { return nil }
