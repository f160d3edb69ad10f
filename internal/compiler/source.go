package compiler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/clang"
	"github.com/heddle-cl/heddle/internal/compiler/library"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// maxLogBytes bounds a log. Clang quotes whole lines, and a line may be a whole program.
const maxLogBytes = 1 << 20

// runClang compiles the job's source in one dialect. The module is nil after an error.
func (j *job) runClang(d dialect) (m llvm.Module, log string) {
	files := newFiles(j.Directory, &j.Compile.Input, prelude(j.Compile, d))
	handle, log := clang.Compile(j.context.Handle(), clangArguments(j.Compile, d), j.Compile.Executable, files.lookUp)
	if len(log) > maxLogBytes {
		log = log[:maxLogBytes] + "\nnote: the rest of the log is left out\n"
	}
	log = strings.ReplaceAll(log, sourceFolder, "")
	j.response.Files = append(j.response.Files, files.seen...)
	j.response.Volatile = j.response.Volatile || files.usesTime || slices.ContainsFunc(j.Compile.Options.Macros, mentionsTime)
	if handle == nil {
		return m, log + files.refusals()
	}
	return llvm.ModuleOf(handle), log
}

// fromSource is the front end for OpenCL C and C++ for OpenCL.
func (j *job) fromSource() (llvm.Module, error) {
	var m llvm.Module
	m, j.response.Log = j.compileInAnyDialect()
	if m.IsNil() {
		return m, errLogged
	}
	for _, f := range m.Functions() {
		// Clang exports the kernels of blocks, whose names may clash when modules are linked.
		if isBlock(f) {
			f.SetLinkage(llvm.Internal)
		}
	}
	repairHandles(m)
	return m, nil
}

var fixedArguments = []string{
	"-triple", "spir64-unknown-unknown", "-nostdsysteminc", "-nobuiltininc",
	"-include", preludePath,
	"-fmacro-prefix-map=" + sourceFolder + "=", "-fdebug-compilation-dir=.",
	// With -O2 clang adds what an optimiser needs, such as lifetime markers. None runs here.
	"-O2", "-ffp-contract=on", "-cl-kernel-arg-info", "-discard-value-names",
	// Kernels pun types and read unset variables, and GPU compilers let them.
	"-relaxed-aliasing", "-no-enable-noundef-analysis", "-fno-strict-return", "-fno-finite-loops",
	"-fno-threadsafe-statics", "-fno-use-cxa-atexit", "-fc++-static-destructors=none",
	"-ferror-limit", "50", "-fno-spell-checking",
	// Older compilers only warned of these, and programs rely on that.
	"-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-Wno-error=implicit-int",
	"-Wno-error=return-mismatch",
}

var mathArguments = []struct {
	liberty  protocol.Math
	argument string
}{
	{protocol.MadEnable, "-cl-mad-enable"},
	{protocol.NoSignedZeros, "-cl-no-signed-zeros"},
	{protocol.UnsafeMath, "-cl-unsafe-math-optimizations"},
	{protocol.FiniteMath, "-cl-finite-math-only"},
	{protocol.FastRelaxedMath, "-cl-fast-relaxed-math"},
}

func clangArguments(c *protocol.Compile, d dialect) []string {
	o := &c.Options
	arguments := slices.Concat(fixedArguments, languageArguments(c, d))
	add := func(wanted bool, argument string) {
		if wanted {
			arguments = append(arguments, argument)
		}
	}
	for _, math := range mathArguments {
		add(o.Math&math.liberty != 0, math.argument)
	}
	add(o.SinglePrecisionConstant, "-cl-single-precision-constant")
	add(o.CorrectlyRounded, "-cl-fp32-correctly-rounded-divide-sqrt")
	add(o.Checked, "-gembed-source")
	add(o.Lines && !o.Debug && !o.Checked, "-debug-info-kind=line-tables-only")
	if o.Debug || o.Checked {
		// A variable must outlive its last use, and a barrier after it.
		arguments = append(arguments, "-debug-info-kind=standalone", "-dwarf-version=5", "-disable-lifetime-markers")
		// A built-in whose declaration is described would not take its caller's line when inlined.
		arguments = append(arguments, "-gno-call-site-info")
	}
	add(c.SavedIn != "", "-fdebug-prefix-map="+sourceFolder+"="+c.SavedIn+"/")
	add(o.UniformGroups, "-cl-uniform-work-group-size")
	// Clang makes x < y < z an error of its own accord. Once that is undone, -Werror would skip it.
	add(!slices.Contains(o.Warnings, "-Werror"), "-Wno-error=parentheses")
	arguments = append(append(arguments, o.Macros...), o.Warnings...)
	for _, folder := range slices.Concat([]string{strings.TrimSuffix(sourceFolder, "/")}, o.IncludeDirs, []string{"."}) {
		arguments = append(arguments, "-I", folder)
	}
	// This comes last to override -Werror: frontend.cpp hides some warnings about pragmas, and a
	// hidden one must not fail the build.
	return append(arguments, "-Wno-error=ignored-pragmas", sourcePath)
}

func languageArguments(c *protocol.Compile, d dialect) []string {
	arguments := []string{
		"-cl-ext=" + strings.Join(slices.Concat([]string{"-all"}, c.Language.Extensions, c.Language.Features), ",+"),
		fmt.Sprintf("-D__OPENCL_VERSION__=%d", c.Language.Version),
		"-DCL_VERSION_3_1=310",
	}
	switch standard := c.Options.Standard; {
	case d.later: // The kernels keep the uniform work-groups of OpenCL C 1.2.
		return append(arguments, "-xcl", "-cl-std=CL3.0", "-cl-uniform-work-group-size")
	case standard == "":
		return append(arguments, "-xcl", "-cl-std=CL1.2")
	case standard == "CL3.1": // Clang lacks it. What it adds to 3.0 are built-ins that extensions declare.
		return append(arguments, "-xcl", "-cl-std=CL3.0", "-U__OPENCL_C_VERSION__", "-D__OPENCL_C_VERSION__=310")
	case strings.HasPrefix(standard, "CLC++"):
		return append(arguments, "-xclcpp", "-cl-std="+standard)
	default:
		return append(arguments, "-xcl", "-cl-std="+standard)
	}
}

// extensionFeatures start the features that belong to an extension, in any version of the language.
var extensionFeatures = []string{"__opencl_c_ext_", "__opencl_c_integer_dot_product_", "__opencl_c_kernel_clock_"}

// prelude is read before the program. It defines the device's macros that clang does not know, or
// knows only in later versions of the language.
func prelude(c *protocol.Compile, d dialect) string {
	var text strings.Builder
	define := func(name string) { fmt.Fprintf(&text, "#ifndef %s\n#define %[1]s 1\n#endif\n", name) }
	text.WriteString("#pragma clang system_header\n")
	for _, extension := range c.Language.Extensions {
		define(extension)
	}
	hasFeatures := d.later || slices.Contains([]string{"CL3.0", "CL3.1", "CLC++2021"}, c.Options.Standard)
	for _, feature := range c.Language.Features {
		if hasFeatures || slices.ContainsFunc(extensionFeatures, func(start string) bool { return strings.HasPrefix(feature, start) }) {
			define(feature)
		}
	}
	if !slices.Contains(c.Language.Features, "__opencl_c_images") {
		text.WriteString("#undef __IMAGE_SUPPORT__\n")
	}
	if slices.Contains(c.Language.Extensions, "cl_ext_atomic_counters_32") {
		text.WriteString("typedef volatile __global unsigned int *counter32_t;\n")
	}
	text.WriteString("#include \"" + baseHeaderName + "\"\n" + library.Declarations + nullHandles)
	if slices.Contains(c.Language.Extensions, "cl_intel_concurrent_dispatch") {
		text.WriteString(deviceBarriers)
	}
	if slices.Contains(c.Language.Extensions, "cl_amd_printf") {
		text.WriteString(earlyPrintf)
	}
	return text.String() + d.prelude()
}

// Before OpenCL C 1.2, clang lets only a reserved name take any number of arguments.
const earlyPrintf = `
#if !defined __OPENCL_CPP_VERSION__ && __OPENCL_C_VERSION__ < 120
int __heddle_early_printf(__constant const char *, ...) __asm__("printf") __attribute__((format(printf, 1, 2)));
#define printf __heddle_early_printf
#endif
`

const deviceBarriers = `
#pragma OPENCL EXTENSION cl_intel_concurrent_dispatch : begin
bool __attribute__((overloadable, const)) intel_is_device_barrier_valid(void);
void __attribute__((overloadable, convergent)) intel_device_barrier(cl_mem_fence_flags);
void __attribute__((overloadable, convergent)) intel_device_barrier(cl_mem_fence_flags, memory_scope);
#pragma OPENCL EXTENSION cl_intel_concurrent_dispatch : end
`
