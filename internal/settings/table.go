// Package settings holds the HEDDLE_* environment variables: one table that yields their
// values, their help and docs/settings.md.
//
// To add one, add a row below and run `go test ./internal/settings -update`.
package settings

import "github.com/heddle-cl/heddle/internal/abi"

// The settings, in the order of their documentation.
var (
	Cache = boolean("HEDDLE_CACHE", true,
		"Keep compiled programs on disk.")
	CacheDir = text("HEDDLE_CACHE_DIR", "folder", "$XDG_CACHE_HOME/heddle, else ~/.cache/heddle",
		"Where the cache lives.")
	CacheSize = size("HEDDLE_CACHE_SIZE", "1G",
		"Bound on the cache's size. The entries used longest ago go first.")
	CacheReset = boolean("HEDDLE_CACHE_RESET", false,
		"Empty the cache when a process first uses it.")

	CompilerDir = text("HEDDLE_COMPILER_DIR", "folder", "lib/heddle of the nearest installation",
		"Where heddle-compiler is. Only programs that import the Go package may need it.")
	BuildOptions = text("HEDDLE_BUILD_OPTIONS", "compiler options", "none",
		"Added after the application's options in every build and compilation.")
	CompileSeconds = integer("HEDDLE_COMPILE_SECONDS", 300, 1, 86400,
		"Time after which one compilation fails.")
	CompileMemory = size("HEDDLE_COMPILE_MEMORY", "4G",
		"Memory past which one compilation fails.")
	CompilerIdleSeconds = integer("HEDDLE_COMPILER_IDLE_SECONDS", 60, 1, 86400,
		"Time after which an idle compiler process ends. The next build starts one again.")

	Devices = define(Info{
		Name: "HEDDLE_DEVICES", Values: "cpu, gpu and gpu:N, with commas", Default: "cpu,gpu",
		Help: "The devices to offer, in this order. The first is the default device, and GPUs count from 0.",
	}, []DeviceChoice{{}, {GPU: true, Index: Every}}, parseDevices)
	OpenCLVersion = choice("HEDDLE_OPENCL_VERSION", []string{"auto", "3.0", "1.2"},
		"Report no later version of OpenCL than this, for programs that refuse one that they do not know.")
	MaxGroupSize = integer("HEDDLE_MAX_GROUP_SIZE", 0, 0, 4096,
		"Lower every device's largest work-group to this. 0 leaves it.")
	FP64 = boolean("HEDDLE_FP64", true,
		"Offer double precision.")
	NonUniform = boolean("HEDDLE_NON_UNIFORM", true,
		"Offer work-groups whose size does not divide the range.")

	CPUType = choice("HEDDLE_CPU_TYPE", []string{"cpu", "gpu"},
		"The type that the CPU has in OpenCL. gpu is for programs that ask only for a GPU; nothing else about the device changes.")
	CPUWidth = choice("HEDDLE_CPU_WIDTH", []string{"auto", "avx512", "avx2", "sse4", "sve", "neon", "scalar"},
		"Instruction set for CPU kernels. auto is the widest that the processor has; scalar is the unvectorised reference.")
	CPUThreads = integer("HEDDLE_CPU_THREADS", 0, 0, 4096,
		"Threads that run CPU kernels. 0 is one for each core that the process may use.")
	CPUWait = choice("HEDDLE_CPU_WAIT", []string{"auto", "spin", "sleep"},
		"How long CPU threads poll before they sleep: 0.4 ms, 2.5 ms or not at all. A queue's low or high throttle hint overrides it.")
	CPUSpecialise = choice("HEDDLE_CPU_SPECIALISE", []string{"auto", "eager", "off"},
		"When CPU kernels are compiled for their integer arguments. auto does it in the background once launches repeat; eager does it before the first.")
	CPUTiers = choice("HEDDLE_CPU_TIERS", []string{"on", "off", "quick", "switch"},
		"Whether a new CPU kernel starts in quick code while its best code is compiled. To find a fault, quick uses no other code, and switch changes code in the middle of a launch.")
	Schedule = define(Info{
		Name: "HEDDLE_SCHEDULE", Values: "measured, model, or deviations with commas", Default: "measured",
		Help: "How a hot kernel's code is arranged. measured times a few schedules on its launches; model keeps the compiler's choice. docs/variants.md lists the deviations, which every kernel then gets.",
	}, "measured", func(raw string) (string, bool) {
		_, err := abi.ParseDeviations(raw)
		return raw, err == nil || raw == "measured"
	})
	CPUMemory = size("HEDDLE_CPU_MEMORY", "0",
		"Lower the memory that the CPU device reports, for programs that size their work by it. 0 leaves it; the least is 256M.")
	CPULocalMemory = size("HEDDLE_CPU_LOCAL_MEMORY", "256K",
		"Local memory of a CPU work-group, from 32K to 64M.")
	CPUCacheSize = size("HEDDLE_CPU_CACHE_SIZE", "0",
		"The last cache's size, if other programs take much of it; 0 asks the system. Large results bypass the cache.")
	CPUPoolSize = size("HEDDLE_CPU_POOL_SIZE", "256M",
		"Memory of released CPU buffers that is kept for new ones.")

	GPU = boolean("HEDDLE_GPU", true,
		"Offer NVIDIA GPUs as devices. When off, NVIDIA's driver is never loaded.")
	GPUWait = choice("HEDDLE_GPU_WAIT", []string{"auto", "spin", "sleep"},
		"How a thread waits for a GPU. auto polls for 2 ms and then sleeps.")
	GPUSpecialise = choice("HEDDLE_GPU_SPECIALISE", []string{"auto", "eager", "off"},
		"When GPU kernels are compiled for their range and integer arguments. auto does it in the background once launches repeat; eager does it before the first.")
	GPUQueues = integer("HEDDLE_GPU_QUEUES", 0, 0, 32,
		"Hardware queues on each GPU, which command queues share. 0 leaves the choice to the driver.")
	GPUPool = size("HEDDLE_GPU_POOL", "1G",
		"Freed GPU memory that is kept for reuse, up to an eighth of the GPU's.")
	GPUPinnedPool = size("HEDDLE_GPU_PINNED_POOL", "256M",
		"Freed pinned host memory that is kept for reuse, for each GPU.")

	RankCores = boolean("HEDDLE_RANK_CORES", true,
		"Under MPI, divide the cores among the ranks that share them.")
	RankGPU = boolean("HEDDLE_RANK_GPU", false,
		"Under MPI, show each rank one GPU, chosen by its rank on the machine.")

	Log = boolean("HEDDLE_LOG", false,
		"Print each failed call to stderr, with its error code and the reason.")
	Trace = boolean("HEDDLE_TRACE", false,
		"Print every call, with its arguments, result and duration.")
	TraceCalls = text("HEDDLE_TRACE_CALLS", "regular expression", "all",
		"Trace only the calls whose names match.")
	TraceFile = text("HEDDLE_TRACE_FILE", "file", "stderr",
		"Where the trace is appended.")
	Profile = text("HEDDLE_PROFILE", "file", "none",
		"Append a timeline of calls, builds and commands, in Chrome's trace format.")
	ProfileVariants = text("HEDDLE_PROFILE_VARIANTS", "folder", "none",
		"Save there the programs and variants that the profile's CPU launches ran. heddle explain uses it.")
	Capture = text("HEDDLE_CAPTURE", "folder", "none",
		"Save launches there, with their sources and data.")
	CaptureKernels = text("HEDDLE_CAPTURE_KERNELS", "regular expression", "all",
		"Save only the kernels whose names match.")
	CaptureLaunches = define(Info{
		Name: "HEDDLE_CAPTURE_LAUNCHES", Values: "numbers from 1, with commas", Default: "1",
		Help: "Which of each kernel's launches to save.",
	}, []int{1}, ParseCounts)
	Checks = choice("HEDDLE_CHECK", []string{"off", "bounds", "all"},
		"Look for mistakes in CPU kernels. After a report, an exit status of 0 becomes 1.")
	CheckFile = text("HEDDLE_CHECK_FILE", "file", "none",
		"Where reports of mistakes are appended, besides stderr.")
	PerfMap = boolean("HEDDLE_PERF_MAP", false,
		"Name CPU kernels for perf, in /tmp/perf-PID.map.")

	VerifyPasses = boolean("HEDDLE_VERIFY_PASSES", false,
		"Check the compiler's IR after every pass.")
	SkipPasses = text("HEDDLE_SKIP_PASSES", "pass names or shell patterns, with commas", "none",
		"Leave out these optional passes of the compiler, to find one that miscompiles.")
	DumpPasses = text("HEDDLE_DUMP_PASSES", "pass names or shell patterns, with commas", "none",
		"Print the IR to stderr after these passes.")
	TimePasses = boolean("HEDDLE_TIME_PASSES", false,
		"Print the time of each pass to stderr.")
	PassKernels = text("HEDDLE_PASS_KERNELS", "kernel names or shell patterns, with commas", "all",
		"Skip, dump and time passes only for these kernels.")
)
