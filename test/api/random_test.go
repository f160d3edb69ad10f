package api_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

var randomRounds = flag.Uint64("rounds", 40, "sequences of random calls")

// A signature has the types of an entry point's arguments, as package opencl names them.
type signature struct {
	name    string
	creates bool
	params  [][]string // each the whole match, the name and the type
}

// leftOut matches the calls that may rightly wait for ever, or that take the time of a compilation.
var leftOut = regexp.MustCompile(`CreateUserEvent|WaitSemaphores|WaitSignal|BuildProgram|CompileProgram|LinkProgram|BuiltIn`)

func signatures(t *testing.T) (all []signature) {
	param := regexp.MustCompile(`\{"(\w+)", arg\[(.*?)\]\(f`)
	for _, m := range matchesIn(t, "internal/api/opencl/entries_gen.go", `(?s)"(cl\w+)", (gives\w+),.*?return \[\]argument([^\n]*)`) {
		if !leftOut.MatchString(m[1]) {
			all = append(all, signature{m[1], m[2] == "givesObject", param.FindAllStringSubmatch(m[3], -1)})
		}
	}
	return all
}

// A caller makes calls whose pointers are all good, and whose handles, sizes and flags are anything.
type caller struct {
	*rand.Rand
	objects  map[string][]handle // by type
	names    []cl.Enum
	memory   handle // with megabytes on both sides
	function uintptr
	// unbounded says that the call takes the word of the application for how much memory there is.
	unbounded bool
	event     *handle
}

func pick[T any](c *caller, values ...T) T { return values[c.IntN(len(values))] }

func (c *caller) size() uint64 {
	if !c.unbounded && c.IntN(10) == 0 {
		return pick[uint64](c, 1<<63, 1<<63+1, math.MaxUint64, math.MaxUint64-7)
	}
	return pick[uint64](c, 0, 0, 0, 1, 1, 1, 2, 3, 4, 4, 8, 8, 16, 64, 128)
}

func (c *caller) object(kind string) handle {
	if c.IntN(20) == 0 {
		kind = pick(c, "contextID", "memID", "eventID", "none")
	}
	if len(c.objects[kind]) == 0 {
		return 0
	}
	return pick(c, c.objects[kind]...)
}

func (c *caller) several(n int, one func() uint64) []uint64 {
	values := make([]uint64, n)
	for i := range values {
		values[i] = one()
	}
	return values
}

func (c *caller) orNull(pointer any) any {
	return pick(c, nil, pointer, pointer, pointer, pointer, pointer)
}

func (c *caller) list(of string) []any {
	one := func() uint64 { return uint64(c.object(of)) }
	if of == "address" || of == "cString" {
		one = func() uint64 { return uint64(pick(c, 0, c.memory)) }
	}
	if of == "uint32" {
		one = func() uint64 { return c.Uint64N(3) }
	}
	return []any{pick(c, 0, 1, 1, 1, 2), c.orNull(c.several(2, one))}
}

func (c *caller) mostlyEmptyList(of string) []any {
	return pick(c, []any{0, nil}, []any{0, nil}, []any{0, nil}, c.list(of))
}

func (c *caller) imageDesc() []uint64 {
	desc := c.several(9, c.size)
	desc[0] = uint64(cl.MemObjectBuffer) + c.Uint64N(8)
	desc[5], desc[6], desc[7], desc[8] = pick(c, 0, desc[5]), pick(c, 0, desc[6]), pick(c, 0, 0, desc[7]), pick(c, 0, 0, uint64(c.object("memID")))
	return desc
}

// words returns the arguments in C that one of the signature stands for.
func (c *caller) words(name, kind string) []any {
	switch kind {
	case "ordering":
		return append(c.mostlyEmptyList("eventID"), pick(c, nil, c.event))
	case "recording":
		return append(c.mostlyEmptyList("uint32"), new(uint32), nil)
	case "reply":
		return []any{pick(c, 0, 4, 8, 4096), c.orNull(make([]byte, 4096)), c.orNull(new(uint64))}
	case "callback":
		return []any{pick(c, 0, c.function), nil}
	}
	if of, ok := strings.CutPrefix(kind, "list["); ok {
		return c.list(strings.TrimSuffix(of, "]"))
	}
	if strings.HasPrefix(kind, "results[") {
		return []any{c.IntN(3), c.orNull(make([]uint64, 2)), c.orNull(new(uint32))}
	}
	return []any{c.word(name, kind)}
}

func (c *caller) word(name, kind string) any {
	switch {
	case name == "user_func":
		return pick(c, 0, c.function)
	case name == "arg_value":
		return c.orNull(c.several(16, func() uint64 { return uint64(c.object(pick(c, "memID", "samplerID"))) }))
	case name == "command_queue" && c.IntN(3) == 0: // what the recording calls want
		return nil
	case kind == "address":
		return c.orNull(c.memory + handle(pick(c, 0, 0, 1, 1<<20)))
	case kind == "cString":
		return c.orNull(pick(c, "", "k"))
	case kind == "properties":
		return pick(c, nil, nil, list(pick(c, c.names...), c.size()), binarySemaphore)
	case kind == "cl.Enum":
		return pick(c, c.names...)
	case kind == "*imageDesc":
		return c.orNull(c.imageDesc())
	case kind == "*image.Format":
		return c.orNull([]cl.Enum{pick(c, cl.OrderRGBA, cl.OrderR+cl.Enum(c.IntN(21))), cl.SnormInt8 + cl.Enum(c.IntN(18))})
	case kind == "*address", kind == "**dispatchConfig":
		return c.orNull(c.several(2, func() uint64 { return uint64(c.memory) }))
	case kind == "*triple" && strings.Contains(name, "origin"):
		return c.orNull(c.several(4, func() uint64 { return pick(c, 0, c.size()) }))
	case kind[0] == '*':
		return c.orNull(c.several(4, func() uint64 { return pick(c, 1, c.size()) }))
	case strings.HasSuffix(kind, "ID"):
		return c.object(kind)
	case strings.HasSuffix(kind, "Bits"):
		return pick(c, 0, 1<<c.IntN(12), 1<<c.IntN(4)|1<<c.IntN(12))
	}
	return c.size()
}

func (c *caller) call(t *testing.T, s signature) {
	c.event, c.unbounded = new(handle), strings.Contains(s.name, "SVM") || strings.Contains(s.name, "INTEL") || strings.Contains(s.name, "Program")
	var args []any
	for _, p := range s.params {
		args = append(args, c.words(p[1], p[2])...)
	}
	if !s.creates {
		cltest.Raw(s.name, args...)
	} else if made, code := cltest.Create(s.name, args...); (made != 0) != (code == cl.Success) {
		t.Errorf("%s%v gave %#x and %v", s.name, args, made, code)
	} else if made != 0 && strings.HasPrefix(s.name, "clCreate") {
		for _, kind := range [][2]string{{"CommandBuffer", "commandBufferID"}, {"Buffer", "memID"}, {"Image", "memID"}, {"Queue", "queueID"}, {"Kernel", "kernelID"}} {
			if strings.Contains(s.name, kind[0]) {
				c.objects[kind[1]] = append(c.objects[kind[1]], made)
				break
			}
		}
	}
	if *c.event != 0 {
		c.objects["eventID"] = append(c.objects["eventID"], *c.event)
	}
}

// furnish makes an object of each type. Nothing releases them but random calls.
func (c *caller) furnish(t *testing.T, device handle) {
	create := func(name string, args ...any) []handle { return []handle{cltest.MustCreate(t, name, args...)} }
	context := create("clCreateContext", nil, 1, &device, nil, nil)[0]
	queue := create("clCreateCommandQueue", context, device, cl.QueueProfilingEnable)
	program := create("clCreateProgramWithSource", context, 1, []*byte{&[]byte("kernel void k(global int *a, int n, local int *b) {}\x00")[0]}, nil)
	cltest.Must(t, "clBuildProgram", program[0], 0, nil, "-cl-kernel-arg-info", nil, nil)
	kernel, buffer := create("clCreateKernel", program[0], "k"), create("clCreateBuffer", context, 0, 4096, nil)
	(&cltest.Env{T: t}).SetArgs(kernel[0], buffer[0], int32(0), cltest.Local(4))
	format := []cl.Enum{cl.OrderRGBA, cl.UnormInt8}
	c.objects = map[string][]handle{
		"platformID": {cltest.Platform()}, "deviceID": {device}, "contextID": {context}, "queueID": queue, "programID": program, "kernelID": kernel,
		"memID": slices.Concat(buffer, create("clCreateBuffer", context, 0, 64, nil),
			create("clCreateImage2D", context, 0, format, 16, 16, 0, nil), create("clCreateImage3D", context, 0, format, 8, 8, 8, 0, 0, nil)),
		"samplerID":       create("clCreateSampler", context, false, cl.AddressNone, cl.FilterNearest),
		"semaphoreID":     create("clCreateSemaphoreWithPropertiesKHR", context, binarySemaphore),
		"commandBufferID": create("clCreateCommandBufferKHR", 1, queue, nil),
	}
}

func newCaller(t *testing.T) *caller {
	const bytes = 256 << 20
	memory, err := unix.Mmap(-1, 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		t.Fatal(err)
	}
	c := &caller{memory: handle(unsafe.Pointer(&memory[bytes/2])), function: cltest.Callback(t, func([4]uintptr) {})}
	for name := range cl.Enum(0x5100) {
		if strings.HasPrefix(name.String(), "CL_") && name != cl.SemaphoreHandleOpaqueFDKHR && name != cl.ContextPlatform {
			c.names = append(c.names, name)
		}
	}
	return c
}

// A panic in the runtime would print its stack, and a crash would end the process.
func TestRandomCallsGetAnswers(t *testing.T) {
	t.Parallel()
	printed := cltest.InProcess(t, []string{"ROUNDS=" + flag.Lookup("rounds").Value.String()}, func(t *testing.T) {
		e, c, all := cltest.New(t), newCaller(t), signatures(t)
		if err := flag.Set("rounds", os.Getenv("ROUNDS")); err != nil {
			t.Fatal(err)
		}
		for seed := range *randomRounds {
			c.Rand = rand.New(rand.NewPCG(seed, 0))
			c.furnish(t, e.Device)
			for range 1000 {
				if s := pick(c, all...); !strings.Contains(s.name, "Release") || c.IntN(8) == 0 {
					c.call(t, s)
				}
			}
		}
		a := cltest.Buffer(e, []int32{1})
		e.Run(e.Kernel(addSource, "", "add"), sizes{1}, nil, a, int32(2))
		sameItems(t, "a launch after it all", cltest.Read[int32](e, a), []int32{3})
	})
	same(t, "the output", printed, "")
}
