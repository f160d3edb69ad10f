package random_test

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"math/bits"
	"os"
	"slices"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/test/cltest"
	"github.com/heddle-cl/heddle/test/random/oracle"
)

// What a worker process does.

// jobTest lets cltest's helpers serve a job: a failure becomes its outcome.
type jobTest struct {
	testing.TB
	cleanups []func()
}

func (t *jobTest) Helper()          {}
func (t *jobTest) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }
func (t *jobTest) Fatalf(format string, args ...any) {
	fail(callFails, format, args...)
}

func fail(kind, format string, args ...any) {
	panic(outcome{Kind: kind, Detail: fmt.Sprintf(format, args...)})
}

type server struct {
	*cltest.Env
	kind    cl.DeviceTypeBits
	replies *gob.Encoder
	job
	kernel cltest.Handle
	// memories holds the handle or the address of each.
	memories []cltest.Handle
}

func serve(kind cl.DeviceTypeBits) {
	s := server{Env: cltest.NewOn(&jobTest{}, kind), kind: kind, replies: gob.NewEncoder(os.Stdout)}
	for jobs := gob.NewDecoder(os.Stdin); ; {
		s.job, s.memories = job{}, nil
		if jobs.Decode(&s.job) != nil || s.replies.Encode(s.serveJob()) != nil {
			return
		}
	}
}

func (s *server) serveJob() (result outcome) {
	t := &jobTest{}
	s.T = t
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case outcome:
			result = problem
		default:
			panic(problem)
		}
		if result.Kind == launchFails || result.Kind == callFails {
			return // the process ends next
		}
		for _, cleanup := range slices.Backward(t.cleanups) {
			cleanup()
		}
	}()
	program := s.Source(s.Text)
	if s.IL != nil {
		program = s.Module(s.IL)
	}
	if code, log := s.TryBuild(program, s.Options); code != cl.Success {
		fail(buildFails, "%v\n%s", code, log)
	}
	s.kernel = s.KernelOf(program, "k")
	if s.SubGroupSize != 0 {
		local := s.Launches[0].Local
		size := int(cltest.Info[uint64](t, "clGetKernelSubGroupInfo", s.kernel, s.Device, cl.KernelMaxSubGroupSizeForNDRange, 8*len(local), local))
		if size != s.SubGroupSize {
			return outcome{wrongSize, fmt.Sprintf("the kernel reports %d, want %d", size, s.SubGroupSize), size}
		}
	}
	s.allocate()
	start := time.Now()
	s.check(0, "the first launch")
	if s.Repeats {
		s.repeat(time.Since(start))
	}
	for i := 1; i < len(s.Launches); i++ {
		s.check(i, fmt.Sprint("launch ", i+1))
	}
	return outcome{}
}

// repeat launches often enough to earn a specialised variant, and then goes on for a few times as long as the
// first variant took to compile.
func (s *server) repeat(compileTime time.Duration) {
	const quick, slow = 18, 3
	for i := range quick + slow {
		if i >= quick {
			time.Sleep(compileTime)
		}
		s.check(0, fmt.Sprintf("repetition %d of the first launch", i+1))
	}
}

func (s *server) allocate() {
	var shared []cltest.Handle
	for _, m := range s.Memories {
		var h cltest.Handle
		switch size := m.Before + int64(len(m.Data)) + m.After; {
		case m.Image != nil:
			h = s.newImage(m.Image)
		case m.Origin == oracle.Buffer:
			h = s.Own("clReleaseMemObject", cltest.MustCreate(s.T, "clCreateBuffer", s.Context, 0, size, nil))
		case m.Origin == oracle.Addressed:
			properties := []uint64{uint64(cl.MemDevicePrivateAddressEXT), 1, 0}
			h = s.Own("clReleaseMemObject", cltest.MustCreate(s.T, "clCreateBufferWithProperties", s.Context, properties, 0, size, nil))
		case m.Origin == oracle.Shared:
			h = cltest.Handle(cltest.Raw("clSVMAlloc", s.Context, cl.MemReadWrite, size, 0))
			if h == 0 {
				fail(callFails, "clSVMAlloc of %d bytes", size)
			}
			s.T.Cleanup(func() { cltest.Raw("clSVMFree", s.Context, h) })
			shared = append(shared, h)
		default:
			pages, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
			if err != nil {
				fail(callFails, "mmap of %d bytes: %v", size, err)
			}
			s.T.Cleanup(func() { _ = unix.Munmap(pages) })
			h = cltest.Handle(unsafe.Pointer(&pages[0]))
		}
		s.memories = append(s.memories, h)
	}
	if shared != nil {
		cltest.Must(s.T, "clSetKernelExecInfo", s.kernel, cl.KernelExecInfoSVMPtrs, 8*len(shared), shared)
	}
	for i, m := range s.Memories {
		if m.ReadOnly {
			s.transfer(i, s.withAddresses(m.Data, m.Pointers), true)
		}
	}
}

func (s *server) newImage(m *oracle.Image) cltest.Handle {
	format := image.Format{Order: map[int]image.Order{1: image.R, 2: image.RG, 4: image.RGBA}[m.Channels], Type: image.Uint8}
	if m.Signed {
		format.Type = image.Int8
	}
	format.Type += image.Type(bits.TrailingZeros(uint(m.ChannelBytes)))
	description := [9]uint64{uint64(image.Kind2D), uint64(m.Width), uint64(m.Height)} // a cl_image_desc
	return s.Own("clReleaseMemObject", cltest.MustCreate(s.T, "clCreateImage", s.Context, 0, &format, &description, nil))
}

func (s *server) withAddresses(data []byte, pointers []oracle.Pointer) []byte {
	data = slices.Clone(data)
	for _, p := range pointers {
		address := uint64(s.memories[p.Memory])
		if s.Memories[p.Memory].Origin == oracle.Addressed {
			address = cltest.Info[uint64](s.T, "clGetMemObjectInfo", s.memories[p.Memory], cl.MemDeviceAddressEXT)
		}
		binary.LittleEndian.PutUint64(data[p.At:], address)
	}
	return data
}

// transfer copies a memory's data to the device or from it.
func (s *server) transfer(i int, data []byte, toDevice bool) {
	m, h, verb := s.Memories[i], s.memories[i], "Read"
	if toDevice {
		verb = "Write"
	}
	switch at := h + cltest.Handle(m.Before); {
	case m.Image != nil:
		region := []uint64{uint64(m.Image.Width), uint64(m.Image.Height), 1}
		cltest.Must(s.T, "clEnqueue"+verb+"Image", s.Queue, h, true, []uint64{0, 0, 0}, region, 0, 0, data, 0, nil, nil)
	case m.Origin.IsBuffer():
		cltest.Must(s.T, "clEnqueue"+verb+"Buffer", s.Queue, h, true, m.Before, len(data), data, 0, nil, nil)
	case toDevice:
		cltest.Must(s.T, "clEnqueueSVMMemcpy", s.Queue, true, at, data, len(data), 0, nil, nil)
	default:
		cltest.Must(s.T, "clEnqueueSVMMemcpy", s.Queue, true, data, at, len(data), 0, nil, nil)
	}
}

func (s *server) setArg(i int, arg oracle.Arg) {
	switch {
	case arg.Sampler:
		const clampToEdge, clamp, nearest = 0x1131, 0x1132, 0x1140
		addressing := clamp
		if arg.Bytes[0]&oracle.AddressClampToEdge != 0 {
			addressing = clampToEdge
		}
		sampler := s.Own("clReleaseSampler", cltest.MustCreate(s.T, "clCreateSampler", s.Context, false, addressing, nearest))
		cltest.Must(s.T, "clSetKernelArg", s.kernel, i, 8, &sampler)
	case arg.Bytes != nil:
		cltest.Must(s.T, "clSetKernelArg", s.kernel, i, len(arg.Bytes), s.withAddresses(arg.Bytes, arg.Pointers))
	case arg.Local > 0:
		cltest.Must(s.T, "clSetKernelArg", s.kernel, i, arg.Local, nil)
	case s.Memories[arg.Memory].Origin.IsBuffer():
		cltest.Must(s.T, "clSetKernelArg", s.kernel, i, 8, &s.memories[arg.Memory])
	default:
		cltest.Must(s.T, "clSetKernelArgSVMPointer", s.kernel, i, s.memories[arg.Memory])
	}
}

// check does one launch from the memories' first contents, and compares what it leaves.
func (s *server) check(number int, what string) {
	launch := s.Launches[number]
	for i, m := range s.Memories {
		if !m.ReadOnly {
			s.transfer(i, m.Data, true)
		}
	}
	for i, arg := range launch.Args {
		s.setArg(i, arg)
	}
	ended := make(chan struct{})
	go s.watch(what, ended)
	code := s.Launch(s.kernel, launch.Offset, launch.Global, launch.Local)
	ended <- struct{}{}
	if code != cl.Success {
		fail(launchFails, "%s gives %v", what, code)
	}
	for i, want := range s.Want[number] {
		if len(want.Data) == 0 {
			continue
		}
		got := make([]byte, len(want.Data))
		s.transfer(i, got, false)
		if !bytes.Equal(got, want.Data) && want.FirstDifference(got) >= 0 {
			fail(wrongResult, "after %s, %s", what, difference(s.Memories[i].Name, got, want))
		}
	}
}

func difference(name string, got []byte, want oracle.Contents) string {
	start := want.FirstDifference(got) &^ 3
	end := min(start+4, len(got))
	text := fmt.Sprintf("word %d of %s is %#x, want %#x", start/4, name, number(got[start:end]), number(want.Data[start:end]))
	if unknown := number(want.Unknown[start:end]); unknown != 0 {
		text += fmt.Sprintf(" but for the bits %#x", unknown)
	}
	return text
}

// number reads up to four bytes.
func number(data []byte) uint32 {
	var word [4]byte
	copy(word[:], data)
	return binary.LittleEndian.Uint32(word[:])
}

// watch ends the process if a launch hangs. On the CPU that shows soon in the process's own time, which
// counts neither the compiler nor a wait for a busy machine.
func (s *server) watch(what string, ended <-chan struct{}) {
	busyLimit := 20 * time.Second
	if s.Hasty {
		busyLimit = 2 * time.Second
	}
	idleLimit := time.Minute
	if s.kind == cl.DeviceTypeGPU { // where a kernel that hangs slows all the others
		idleLimit = 20 * time.Second
	}
	start, busyAtStart := time.Now(), busyTime()
	for {
		select {
		case <-ended:
			return
		case <-time.After(100 * time.Millisecond):
		}
		waited := time.Since(start)
		if waited > idleLimit || s.kind == cl.DeviceTypeCPU && min(waited, busyTime()-busyAtStart) > busyLimit {
			_ = s.replies.Encode(outcome{Kind: hangs, Detail: what})
			os.Exit(0)
		}
	}
}

func busyTime() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
