package hip

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/round"
)

// geometry is what a launch has besides its kernel and arguments.
type geometry struct {
	grid, block dim3
	sharedBytes uint64
	cooperative bool
}

func (d dim3) volume() uint64 { return uint64(d.x) * uint64(d.y) * uint64(d.z) }

func (d dim3) within(most dim3) bool { return d.x <= most.x && d.y <= most.y && d.z <= most.z }

// launchCodes are what a call says of an empty range, of one that is too large, and of too much shared memory.
type launchCodes struct{ empty, large, shared hipError_t }

var (
	moduleCodes      = launchCodes{hipErrorInvalidValue, hipErrorInvalidValue, hipErrorInvalidValue}
	runtimeCodes     = launchCodes{hipErrorInvalidConfiguration, hipErrorInvalidConfiguration, hipErrorInvalidValue}
	cooperativeCodes = launchCodes{hipErrorInvalidConfiguration, hipErrorInvalidConfiguration, hipErrorCooperativeLaunchTooLarge}
)

func (f *function) mostThreads(x *context) uint32 {
	most, _ := x.mostBlockSize()
	return min(most, cmp.Or(f.description.MaxGroupSize, most))
}

func (f *function) mostDynamicShared(x *context) uint64 {
	if allowed := f.allowedShared.Load(); allowed != 0 {
		return uint64(allowed - 1)
	}
	return x.sharedBytesPerBlock() - min(f.description.LocalBytes, x.sharedBytesPerBlock())
}

func (g *geometry) check(f *function, x *context, codes launchCodes) error {
	threads, sizes := x.mostBlockSize()
	switch {
	case min(g.grid.x, g.grid.y, g.grid.z, g.block.x, g.block.y, g.block.z) == 0:
		return fail(codes.empty, "the grid %v of blocks of %v is empty", g.grid, g.block)
	case !g.grid.within(mostBlocks) || !g.block.within(sizes) || g.block.volume() > uint64(threads) || g.grid.volume() > 1<<52:
		return fail(codes.large, "the grid %v of blocks of %v is too large: a block has up to %d threads", g.grid, g.block, threads)
	case g.block.volume() > uint64(f.mostThreads(x)):
		return fail(hipErrorInvalidValue, "a block of %v is over the launch bound of %s, %d", g.block, f.description.Title(), f.mostThreads(x))
	case g.sharedBytes > f.mostDynamicShared(x):
		return fail(codes.shared, "%s can have %d bytes of dynamic shared memory, not %d", f.description.Title(), f.mostDynamicShared(x), g.sharedBytes)
	}
	return nil
}

// gather fills an argument block from pointers to the parameters.
func gather(block []byte, k *abi.Kernel, args pointer[address]) error {
	if args == 0 && len(k.Parameters) > 0 {
		return invalid("%s has parameters, but there are no arguments", k.Title())
	}
	parameters := args.list(uint64(len(k.Parameters)))
	for i := range k.Args {
		if arg := &k.Args[i]; arg.Kind != abi.ArgLocal {
			copy(block[arg.Offset:], parameters[arg.Parameter].plus(uint64(arg.ParameterOffset)).bytes(uint64(arg.Size)))
		}
	}
	return nil
}

// offsets lays the parameters out as a struct. The last entry is its size.
func offsets(k *abi.Kernel) (at []uint64) {
	var next uint64
	for _, p := range k.Parameters {
		next = round.Up(next, uint64(max(p.Align, 1)))
		at, next = append(at, next), next+uint64(p.Size)
	}
	return append(at, next)
}

// parametersOf returns a pointer to each parameter, whether they come as a list or packed in extra.
func parametersOf(k *abi.Kernel, args, extra pointer[address]) ([]address, error) {
	switch {
	case args != 0 && extra != 0:
		return nil, invalid("the arguments are given in two ways")
	case args == 0 && extra == 0 && len(k.Parameters) > 0:
		return nil, invalid("%s has parameters, but there are no arguments", k.Title())
	case extra == 0:
		return args.list(uint64(len(k.Parameters))), nil
	}
	var buffer address
	for ; extra.get() != HIP_LAUNCH_PARAM_END && extra.get() != 0; extra += 16 {
		if pair := extra.list(2); pair[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER {
			buffer = pair[1]
		} else if pair[0] != HIP_LAUNCH_PARAM_BUFFER_SIZE {
			return nil, invalid("%#x is no key of extra", pair[0])
		}
	}
	if buffer == 0 && len(k.Parameters) > 0 {
		return nil, invalid("extra has no buffer")
	}
	parameters := make([]address, len(k.Parameters))
	for i, offset := range offsets(k)[:len(parameters)] {
		parameters[i] = buffer.plus(offset)
	}
	return parameters, nil
}

func (f *function) command(q *core.Queue, x *context, g *geometry, block []byte) (*core.Command, error) {
	k, err := f.on(x)
	if err == nil {
		l := core.DirectLaunch{Range: core.Range{Dims: 3}, Args: block, LocalBytes: g.sharedBytes, Concurrent: g.cooperative}
		l.Local = [3]uint64{uint64(g.block.x), uint64(g.block.y), uint64(g.block.z)}
		l.Global = [3]uint64{l.Local[0] * uint64(g.grid.x), l.Local[1] * uint64(g.grid.y), l.Local[2] * uint64(g.grid.z)}
		var c *core.Command
		if c, err = q.LaunchDirectly(k, &l); err == nil {
			return c, nil
		}
	}
	// Few programs check a launch, and none expects that its code could be what fails.
	if code := codeOf(err); code != hipErrorCooperativeLaunchTooLarge && code != hipErrorIllegalAddress && code != hipErrorLaunchFailure && !logFailures {
		if _, told := refusedKernels.LoadOrStore(f, true); !told {
			fmt.Fprintf(os.Stderr, "heddle: cannot launch %s: %v\n", f.description.Title(), err)
		}
	}
	return nil, err
}

var refusedKernels sync.Map

// launch is the path of every <<< >>>, and allocates nothing unless the arguments are large.
func (s *stream) launch(c *call, f *function, g *geometry, args pointer[address], codes launchCodes) error {
	if err := g.check(f, s.context, codes); err != nil {
		return err
	}
	k := f.description
	if captures.count.Load() > 0 {
		op, err := newKernelLaunch(s.context, f, g, args, 0)
		if err != nil {
			return err
		}
		if captured, err := s.tryCapture(op); captured {
			return err
		}
	}
	var small [384]byte
	block := small[:min(k.ArgBytes, uint32(len(small)))]
	if len(block) < int(k.ArgBytes) {
		block = make([]byte, k.ArgBytes)
	}
	if err := gather(block, k, args); err != nil {
		return err
	}
	if c.traced {
		copied := *g
		traceLaunch(k, &copied, slices.Clone(block))
	}
	command, err := f.command(s.queue, s.context, g, block)
	if err == nil {
		_, err = s.enqueue(command, core.Submission{})
	}
	return err
}

// kernelLaunch is a launch in a graph.
type kernelLaunch struct {
	*function
	geometry
	context *context
	args    []byte
	// parameters points into values. The application can ask for it.
	parameters []address
	values     []byte
}

func newKernelLaunch(x *context, f *function, g *geometry, args, extra pointer[address]) (*kernelLaunch, error) {
	k := f.description
	given, err := parametersOf(k, args, extra)
	if err != nil {
		return nil, err
	}
	at := offsets(k)
	op := &kernelLaunch{function: f, geometry: *g, context: x, args: make([]byte, k.ArgBytes), values: make([]byte, at[len(given)]+1)}
	for i, p := range given {
		copy(op.values[at[i]:], p.bytes(uint64(k.Parameters[i].Size)))
		op.parameters = append(op.parameters, addressOf(op.values[at[i]:]))
	}
	return op, gather(op.args, k, pointer[address](addressOf(op.parameters)))
}

func (op *kernelLaunch) runsOn(*stream) *context { return op.context }

func (op *kernelLaunch) submit(s *stream) error { return s.start(op) }

func (op *kernelLaunch) command(q *core.Queue) (*core.Command, error) {
	return op.function.command(q, op.context, &op.geometry, op.args)
}

//api:defaults 0, 0
func hipLaunchKernel(c *call, kernel hostKernel, grid, block dim3, args pointer[address], sharedBytes size_t, stream *stream) error {
	return stream.launch(c, kernel.function, &geometry{grid, block, sharedBytes, false}, args, runtimeCodes)
}

//api:defaults 0, 0
func hipLaunchCooperativeKernel(c *call, kernel hostKernel, grid, block dim3, args pointer[address], sharedBytes size_t, stream *stream) error {
	return stream.launch(c, kernel.function, &geometry{grid, block, sharedBytes, true}, args, cooperativeCodes)
}

// launchAttributes are hints, but for cooperative.
type launchAttributes struct {
	window                hipAccessPolicyWindow
	cooperative, priority int32
}

func (a *launchAttributes) set(id hipLaunchAttributeID, value *hipLaunchAttributeValue) error {
	switch id {
	case hipLaunchAttributeAccessPolicyWindow:
		if err := value.accessPolicyWindow().check(); err != nil {
			return err
		}
		a.window = *value.accessPolicyWindow()
	case hipLaunchAttributeCooperative:
		a.cooperative = *value.cooperative()
	case hipLaunchAttributePriority:
		a.priority = *value.priority()
	case cudaLaunchAttributeProgrammaticStreamSerialization: // It allows an overlap, and does not ask for one.
	default:
		return invalid("there is no attribute %d", id)
	}
	return nil
}

func (a *launchAttributes) get(id hipLaunchAttributeID, value *hipLaunchAttributeValue) error {
	switch id {
	case hipLaunchAttributeAccessPolicyWindow:
		*value.accessPolicyWindow() = a.window
	case hipLaunchAttributeCooperative:
		*value.cooperative() = a.cooperative
	case hipLaunchAttributePriority:
		*value.priority() = a.priority
	default:
		return invalid("there is no attribute %d", id)
	}
	return nil
}

func hipLaunchKernelExC(c *call, config in[hipLaunchConfig_t], kernel hostKernel, args pointer[address]) error {
	l := config.get()
	s, err := l.stream.resolve(c)
	var attributes launchAttributes
	for _, a := range l.attrs.list(uint64(l.numAttrs)) {
		err = cmp.Or(err, attributes.set(a.id, &a.val))
	}
	if err != nil {
		return err
	}
	return s.launch(c, kernel.function, &geometry{l.gridDim, l.blockDim, l.dynamicSmemBytes, attributes.cooperative != 0}, args, runtimeCodes)
}

// between records the events, which may be null, around a launch.
func (s *stream) between(c *call, start, stop hipEvent_t, launch func() error) error {
	record := func(h hipEvent_t) error {
		if h == 0 {
			return nil
		}
		e, err := events.find(h, hipErrorInvalidValue)
		if err != nil {
			return err
		}
		return hipEventRecord(c, e, s)
	}
	if err := record(start); err != nil {
		return err
	}
	if err := launch(); err != nil {
		return err
	}
	return record(stop)
}

// hipExtLaunchKernel's one flag allows an overlap, and does not ask for one.
//
//api:only
func hipExtLaunchKernel(c *call, kernel hostKernel, grid, block dim3, args pointer[address], sharedBytes size_t, stream *stream,
	start, stop hipEvent_t, flags int32,
) error {
	if err := checkFlags(uint32(flags), hipExtAnyOrderLaunch); err != nil {
		return err
	}
	return stream.between(c, start, stop, func() error { return hipLaunchKernel(c, kernel, grid, block, args, sharedBytes, stream) })
}

func (s *stream) launchFunction(c *call, f *function, g *geometry, args, extra pointer[address]) error {
	if extra == 0 {
		return s.launch(c, f, g, args, moduleCodes)
	}
	op, err := newKernelLaunch(s.context, f, g, args, extra)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(op)
	return s.launch(c, f, g, pointer[address](addressOf(op.parameters)), moduleCodes)
}

//api:only cuLaunchKernel
func hipModuleLaunchKernel(c *call, function *function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32, stream *stream,
	args, extra pointer[address],
) error {
	return stream.launchFunction(c, function, &geometry{dim3{gridX, gridY, gridZ}, dim3{blockX, blockY, blockZ}, uint64(sharedBytes), false}, args, extra)
}

//api:only cuLaunchCooperativeKernel
func hipModuleLaunchCooperativeKernel(c *call, function *function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32, stream *stream,
	args pointer[address],
) error {
	return stream.launchFunction(c, function, &geometry{dim3{gridX, gridY, gridZ}, dim3{blockX, blockY, blockZ}, uint64(sharedBytes), true}, args, 0)
}

// hipExtModuleLaunchKernel counts its range in threads, which must fill whole blocks.
//
//api:only hipHccModuleLaunchKernel
//api:defaults 0, 0, 0
func hipExtModuleLaunchKernel(c *call, function *function, threadsX, threadsY, threadsZ, blockX, blockY, blockZ uint32, sharedBytes size_t,
	stream *stream, args, extra pointer[address], start, stop hipEvent_t, flags uint32,
) error {
	block := dim3{blockX, blockY, blockZ}
	if block.volume() == 0 || threadsX%blockX != 0 || threadsY%blockY != 0 || threadsZ%blockZ != 0 {
		return invalid("blocks of %v do not divide %v", block, dim3{threadsX, threadsY, threadsZ})
	}
	if err := checkFlags(flags, hipExtAnyOrderLaunch); err != nil {
		return err
	}
	g := &geometry{dim3{threadsX / blockX, threadsY / blockY, threadsZ / blockZ}, block, sharedBytes, false}
	return stream.between(c, start, stop, func() error { return stream.launchFunction(c, function, g, args, extra) })
}
