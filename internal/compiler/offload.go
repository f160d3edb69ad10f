package compiler

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/clang"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/hip"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// offload compiles a HIP or CUDA source. Clang reads it once for the device and once for the host, side by side.
func (j *job) offload() error {
	o := j.Offload
	if err := os.Chdir(j.Directory); err != nil && !o.RunTime {
		return err
	}
	defer func() { _ = os.Chdir("/") }() // An idle compiler must not keep a disk busy.
	if o.Product == protocol.DeviceImage {
		_, err := j.deviceImage()
		return err
	}
	host := make(chan hostPass)
	go func() {
		runtime.LockOSThread()
		host <- parseHost(o)
	}()
	var linkage hip.Linkage
	var err error
	if o.Product == protocol.HostCode {
		linkage, err = j.deviceImage()
	}
	h := <-host
	defer h.context.Dispose()
	defer h.Close()
	if !h.ok { // Most errors are in both logs.
		j.response.Log = h.Log()
		return errLogged
	}
	if err == nil && !h.module.IsNil() {
		llvm.InitializeTargets()
		hip.Embed(h.module, j.response.Output, linkage)
		j.response.Output, h.ok = h.Emit(h.module.Handle())
		if err = h.context.Err(); !h.ok {
			err = errLogged
		}
	}
	j.response.Log = h.Log() + j.response.Log
	return err
}

type hostPass struct {
	clang.Pass
	context llvm.Context
	module  llvm.Module
	ok      bool
}

func parseHost(o *protocol.Offload) hostPass {
	h := hostPass{Pass: newPass(o), context: llvm.NewContext()}
	handle, ok := h.Parse(h.context.Handle(), slices.Concat(offloadArguments(o), hostArguments(o), []string{o.Path}))
	h.module, h.ok = llvm.ModuleOf(handle), ok
	return h
}

// nameVariable and a number name the variable that holds a name expression's address.
const nameVariable = "__heddle_name_"

func newPass(o *protocol.Offload) clang.Pass {
	p := clang.NewPass()
	for _, file := range o.Files {
		text := strings.TrimRight(file.Source, "\x00")
		if file.Name == o.Path {
			for i, expression := range o.NameExpressions {
				text += fmt.Sprintf("\n#line 1 \"name expression\"\nextern \"C\" __device__ void *%s%d = (void *)(%s);\n", nameVariable, i, expression)
			}
		}
		p.AddFile(file.Name, text)
	}
	return p
}

// deviceImage leaves the image in the response.
func (j *job) deviceImage() (linkage hip.Linkage, err error) {
	o := j.Offload
	image := protocol.Image{Architecture: o.Architecture}
	image.Binary, linkage, err = j.deviceBinary(o.Debug == protocol.DebugAlways)
	if err == nil && o.Debug == protocol.DebugOnRequest {
		image.Debug, _, err = j.deviceBinary(true)
	}
	j.response = protocol.Response{Output: image.Encode(), Log: j.response.Log, LoweredNames: j.response.LoweredNames}
	return linkage, err
}

func (j *job) deviceBinary(debug bool) (binary []byte, linkage hip.Linkage, err error) {
	o := j.Offload
	p := newPass(o)
	defer p.Close()
	handle, ok := p.Parse(j.context.Handle(), slices.Concat(offloadArguments(o), deviceArguments(o, debug), []string{o.Path}))
	j.response.Log = p.Log()
	if !ok {
		return nil, linkage, errLogged
	}
	m, kind := llvm.ModuleOf(handle), protocol.Executable
	if j.response.LoweredNames, err = takeNames(m, o.NameExpressions); err != nil {
		return nil, linkage, err
	}
	if err := hip.Lower(m, hip.Options{Debug: debug, ApproximateDivision: o.ApproximateDivision}); err != nil {
		return nil, linkage, err
	}
	if o.Relocatable {
		kind, linkage, err = protocol.Object, hip.LinkageOf(m), refuseAssembly(m)
	} else {
		m, err = prune(m)
	}
	if err == nil {
		err = j.finish(m, kind == protocol.Executable)
	}
	return protocol.EncodeBinary(kind, j.response.Bitcode, o.Producer, &j.response.Program), linkage, err
}

// takeNames returns the symbols that the name expressions stand for.
func takeNames(m llvm.Module, expressions []string) (symbols []string, err error) {
	for i, expression := range expressions {
		variable := m.Global(fmt.Sprint(nameVariable, i))
		symbol := variable.Initializer()
		for symbol.Kind() == llvm.ConstantExprValue {
			symbol = symbol.Operand(0)
		}
		if symbol.Kind() != llvm.FunctionValue && symbol.Kind() != llvm.GlobalValue {
			return nil, fmt.Errorf("%q names no kernel or variable", expression)
		}
		symbols = append(symbols, symbol.Name())
		symbol.Export()
		variable.SetInitializer(llvm.Zero(variable.ValueType()))
	}
	return symbols, nil
}

// refuseAssembly reports now what only loading the program would find.
func refuseAssembly(m llvm.Module) error {
	var found problems
	for _, call := range m.IndirectCalls() {
		if assembly := call.Callee(); assembly.Kind() == llvm.InlineAsmValue && strings.TrimSpace(assembly.AssemblyText()) != "" {
			found = append(found, locate(unsupportedAssembly(assembly.AssemblyText()), call.Block().Function(), call))
		}
	}
	if found == nil {
		return nil
	}
	return found
}

// offloadArguments are those of both passes. CUDA is compiled as HIP with other macros, so the two share one way to launch.
func offloadArguments(o *protocol.Offload) []string {
	unit := sha256.Sum256(protocol.Append(nil, &[]string{o.Path, strings.Join(o.Flags, " "), workingDirectory()}))
	arguments := []string{
		"/usr/bin/clang++", "--no-default-config", "--target=" + o.Host, "-c", "-x", "hip", "--offload=spirv64", "--no-offload-new-driver", "-nogpulib", "-nogpuinc",
		fmt.Sprintf("-cuid=%x", unit[:8]), "-resource-dir", o.SDK + "/clang", "-std=gnu++17", "-D__HEDDLE__=1",
		"-include", "heddle/prelude.h",
		// nvcc and g++ accept these, and programs rely on that.
		"-Wno-c++11-narrowing", "-Wno-register", "-Wno-vla-cxx-extension", "-Wno-unknown-warning-option", "-Wno-invalid-constexpr",
		"-Wno-missing-template-arg-list-after-template-kw", "-Wno-reserved-user-defined-literal", "-Wno-error=non-pod-varargs",
		"-Wno-error=parentheses", "-Wno-pass-failed",
	}
	add := func(wanted bool, more ...string) {
		if wanted {
			arguments = append(arguments, more...)
		}
	}
	// Clang would give the device a signed char beside any host.
	add(o.UnsignedChar, "-funsigned-char")
	add(!o.CUDA, "-D__HIP_PLATFORM_AMD__=1")
	add(o.CUDA, "-U__HIP__", "-U__HIPCC__", "-U__HIP_DEVICE_COMPILE__", "-D__CUDA__=1", "-D__CUDACC__=1", "-D__NVCC__=1",
		"-D__CUDACC_VER_MAJOR__=12", "-D__CUDACC_VER_MINOR__=4", "-D__CUDACC_VER_BUILD__=0", "-D__CUDACC_EXTENDED_LAMBDA__=1",
		"-D__CUDACC_RELAXED_CONSTEXPR__=1", fmt.Sprintf("-D__CUDA_ARCH_LIST__=%d0", o.Architecture))
	add(o.CUDA && !o.RunTime, "-include", "cuda_runtime.h")
	add(o.RunTime, "-D__HEDDLE_RTC__=1", "-include", "heddle/device.h", "-include", "heddle/texture.h")
	add(o.RunTime && o.CUDA, "-D__CUDACC_RTC__=1")
	add(o.RunTime && !o.CUDA, "-D__HIPCC_RTC__=1", "-include", "hip/hip_runtime.h", "-include", "hip/hip_fp16.h")
	add(o.ApproximateFunctions, "-D__HEDDLE_FAST_MATH__=1")
	add(o.Relocatable, "-fgpu-rdc")
	// Ours come first, since a project may also name a vendor's toolkit.
	return slices.Concat(arguments, []string{"-isystem", o.SDK + "/include", "-isystem", o.SDK + "/clang/include/cuda_wrappers"},
		o.Flags, []string{"-idirafter", o.SDK + "/include/missing"})
}

func workingDirectory() string {
	directory, _ := os.Getwd() // It only tells files of one name apart.
	return directory
}

func isOpenMP(flag string) bool { return flag == "-fopenmp" || strings.HasPrefix(flag, "-fopenmp=") }

func hostArguments(o *protocol.Offload) []string {
	arguments := []string{"--offload-host-only"}
	for _, flag := range o.HostFlags {
		if isOpenMP(flag) { // The driver would take it for a second way to offload.
			arguments, flag = append(arguments, "-Xclang"), "-fopenmp"
		}
		arguments = append(arguments, flag)
	}
	return arguments
}

func deviceArguments(o *protocol.Offload, debug bool) []string {
	// With -O2 clang adds what an optimiser needs. None runs here.
	arguments := []string{"--offload-device-only", "-emit-llvm", "-O2", "-fno-discard-value-names", "-D__HEDDLE_DEVICE_PASS__=1"}
	if o.CUDA {
		arguments = append(arguments, fmt.Sprintf("-D__CUDA_ARCH__=%d0", o.Architecture))
	}
	if !o.RunTime {
		arguments = append(arguments, "-w") // The host's pass warns of the same.
	}
	for _, flag := range o.HostFlags {
		if strings.HasSuffix(flag, "signed-char") {
			arguments = append(arguments, flag)
		}
	}
	if slices.ContainsFunc(o.HostFlags, isOpenMP) {
		arguments = append(arguments, "-D_OPENMP=201511") // Later versions have pragmas in omp.h.
	}
	// As for OpenCL C: kernels pun types and read unset variables, and GPU compilers let them.
	frontEnd := []string{"-relaxed-aliasing", "-no-enable-noundef-analysis", "-fno-strict-return", "-fno-finite-loops", "-dwarf-version=5"}
	if debug {
		frontEnd = append(frontEnd, "-debug-info-kind=standalone", "-disable-lifetime-markers", "-gno-call-site-info")
	} else {
		frontEnd = append(frontEnd, "-debug-info-kind=line-tables-only")
	}
	if o.EmbedSource && !debug {
		frontEnd = append(frontEnd, "-gembed-source")
	}
	for _, flag := range frontEnd {
		arguments = append(arguments, "-Xclang", flag)
	}
	return arguments
}
