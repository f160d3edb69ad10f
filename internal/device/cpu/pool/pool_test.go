package pool_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu/memory"
	"github.com/heddle-cl/heddle/internal/device/cpu/pool"
	"github.com/heddle-cl/heddle/internal/device/cpu/pool/pooltest"
)

func newPool(threads int, helpers bool) *pool.Pool {
	anywhere := make([]int, 1024)
	for i := range anywhere {
		anywhere[i] = i
	}
	config := pool.Config{Helpers: helpers, NontemporalBytes: 1 << 20}
	for range threads {
		config.Threads = append(config.Threads, anywhere)
	}
	return pool.New(config)
}

func forEachPool(t *testing.T, test func(t *testing.T, p *pool.Pool, threads uint64)) {
	for _, threads := range []int{1, 2, 5} {
		for _, helpers := range []bool{true, false} {
			t.Run(fmt.Sprintf("threads=%d,helpers=%v", threads, helpers), func(t *testing.T) {
				test(t, newPool(threads, helpers), uint64(threads))
			})
		}
	}
}

type stream struct {
	*pool.Stream
	retired device.Ticket
}

func newStream(t testing.TB, p *pool.Pool, options device.ExecutorOptions) *stream {
	s, err := p.NewStream(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return &stream{s, s.Ended()}
}

func (s *stream) launch(kernel pool.Kernel, groups, words, value uint64) {
	size, record := [3]uint64{groups, 1, 1}, s.NewRecord()
	*record = abi.CPULaunch{GlobalSize: size, LocalSize: [3]uint64{1, 1, 1}, Groups: size}
	s.Launch(&kernel, record, pooltest.Args(words, value))
}

// finish retires all tasks up to a ticket, and returns the first error.
func (s *stream) finish(ticket device.Ticket, mode device.WaitMode) (err error) {
	s.Wait(ticket, mode)
	for s.retired < ticket {
		s.retired++
		if outcome := s.Retire(s.retired); err == nil {
			err = outcome.Err
		}
	}
	return err
}

func zeroed[T any](t testing.TB, count int) (uint64, []T) {
	block, err := memory.Alloc(uint64(8 * count))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(block.Free)
	values := pooltest.At[T](block.Address(), count)
	clear(values)
	return block.Address(), values
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(200 * time.Microsecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// Step does not commute, so any group that runs twice, never or out of turn shows.
func TestTasksRunOnceAndInOrderAcrossStreams(t *testing.T) {
	forEachPool(t, func(t *testing.T, p *pool.Pool, _ uint64) {
		var hosts sync.WaitGroup
		for seed := range uint64(3) {
			streams := []*stream{newStream(t, p, device.ExecutorOptions{}), newStream(t, p, device.ExecutorOptions{Throttle: device.Low}),
				newStream(t, p, device.ExecutorOptions{Priority: device.High})}
			address, words := zeroed[uint64](t, 5000)
			hosts.Go(func() {
				random, want := rand.New(rand.NewPCG(seed, 0)), make([]uint64, len(words))
				var previous *stream
				var ticket device.Ticket
				for i := range uint64(1500) {
					s, groups := streams[random.IntN(len(streams))], []uint64{1, 2, 7, 5000}[random.IntN(4)]
					for g := range groups {
						want[g] = want[g]*3 + i
					}
					s.launch(pool.Kernel{Entry: pooltest.Step, Ordered: i%3 == 0}, groups, address, i)
					if previous != nil && previous != s {
						s.After(previous.Stream, ticket)
					}
					wait := random.IntN(40)
					previous, ticket = s, s.submit(wait == 0)
					if wait < 3 || i == 1499 {
						if err := s.finish(ticket, device.WaitMode(wait/2%2)); err != nil {
							t.Error(err)
						}
					}
				}
				for g := range want {
					if words[g] != want[g] {
						t.Errorf("seed %d: word %d is %d, want %d", seed, g, words[g], want[g])
						return
					}
				}
			})
		}
		hosts.Wait()
	})
}

func TestEveryThreadWorksWithNobodyWaiting(t *testing.T) {
	forEachPool(t, func(t *testing.T, p *pool.Pool, threads uint64) {
		s := newStream(t, p, device.ExecutorOptions{})
		for range 3 {
			address, _ := zeroed[uint64](t, 1)
			s.launch(pool.Kernel{Entry: pooltest.Meet}, threads, address, threads)
			ticket := s.submit(false)
			eventually(t, "all groups meet", func() bool { return s.Ended() == ticket })
			time.Sleep(5 * time.Millisecond) // so that the workers sleep
		}
	})
}

// The checker and the debugger count on that.
func TestAPoolOfOneThreadRunsOneGroupAtATime(t *testing.T) {
	s := newStream(t, newPool(1, true), device.ExecutorOptions{})
	address, words := zeroed[uint64](t, 1)
	s.launch(pool.Kernel{Entry: pooltest.Meet}, 2, address, 2)
	ticket, waited := s.submit(false), make(chan error)
	eventually(t, "the worker runs a group", func() bool { return atomic.LoadUint64(&words[0]) == 1 })
	go func() { waited <- s.finish(ticket, device.Eager) }()
	time.Sleep(20 * time.Millisecond) // A thread that is late can only miss the fault.
	if atomic.AddUint64(&words[0], 1) != 2 {
		t.Error("the waiting thread ran a group beside the worker's")
	}
	if err := <-waited; err != nil || words[0] != 3 {
		t.Errorf("the count is %d, want 3; error %v", words[0], err)
	}
}

func TestConcurrentTasksTakeTurns(t *testing.T) {
	p := newPool(2, true)
	var hosts sync.WaitGroup
	for host := range 3 {
		s := newStream(t, p, device.ExecutorOptions{})
		address, words := zeroed[uint64](t, 1)
		hosts.Go(func() {
			var ticket device.Ticket
			for i := range uint64(20) {
				s.launch(pool.Kernel{Entry: pooltest.Meet, Concurrent: true}, 2, address, 2*(i+1))
				ticket = s.submit(false)
			}
			if err := s.finish(ticket, device.WaitMode(min(host, 1))); err != nil || words[0] != 40 {
				t.Errorf("%d groups ran, with error %v", words[0], err)
			}
		})
	}
	hosts.Wait()
}

func TestHighPriorityOvertakesARunningTask(t *testing.T) {
	p := newPool(1, false)
	slow, urgent := newStream(t, p, device.ExecutorOptions{}), newStream(t, p, device.ExecutorOptions{Priority: device.High})
	address, words := zeroed[uint64](t, 1)
	slow.launch(pool.Kernel{Entry: pooltest.Meet}, 1000, address, 2)
	slowTicket := slow.submit(false)
	eventually(t, "the first group runs", func() bool { return atomic.LoadUint64(&words[0]) == 1 })
	seen, count := zeroed[uint64](t, 1)
	urgent.Copy(&device.Copy{To: device.Place{Address: seen}, From: device.Place{Address: address}, Extent: device.Extent{8, 1, 1}})
	urgentTicket := urgent.submit(false)
	atomic.AddUint64(&words[0], 1)
	if err := errors.Join(slow.finish(slowTicket, device.Idle), urgent.finish(urgentTicket, device.Idle)); err != nil {
		t.Fatal(err)
	}
	if count[0] != 2 || words[0] != 1001 {
		t.Errorf("the urgent task saw a count of %d, want 2; the last count is %d, want 1001", count[0], words[0])
	}
}

func TestFaultFailsItsTaskAndSkipsWhatFollows(t *testing.T) {
	forEachPool(t, func(t *testing.T, p *pool.Pool, _ uint64) {
		s, other := newStream(t, p, device.ExecutorOptions{}), newStream(t, p, device.ExecutorOptions{})
		address, words := zeroed[uint64](t, 2)
		for _, test := range []struct {
			entry        uintptr
			words, value uint64
			want         string
		}{
			{pooltest.Store, 16, 37, "invalid memory access at address 0x10"},
			{pooltest.Store, 1<<62 | 1<<55, 37, pooltest.WildAccess[runtime.GOARCH]},
			{pooltest.Trap, address, 37, "trap"},
			{pooltest.Recurse, address + 8, 1 << 20, "stack overflow"},
		} {
			for _, mode := range []device.WaitMode{device.Eager, device.Idle} {
				words[0] = 0
				s.launch(pool.Kernel{Entry: test.entry}, 100, test.words, test.value)
				s.submit(false)
				s.launch(pool.Kernel{Entry: pooltest.Step}, 1, address, 1)
				ticket := s.submit(false)
				other.launch(pool.Kernel{Entry: pooltest.Step}, 1, address, 1)
				other.After(s.Stream, ticket)
				if other.finish(other.submit(false), mode) == nil {
					t.Error("a task with a fence on a skipped one succeeded")
				}
				var fault *device.FaultError
				if err := s.finish(ticket, mode); !errors.As(err, &fault) || !strings.Contains(err.Error(), test.want) {
					t.Fatalf("got %v, want %q", err, test.want)
				}
				if !fault.HasGroup || test.value == 37 && fault.Group[0] != 37 {
					t.Errorf("%s is placed at %+v", test.want, *fault)
				}
				s.launch(pool.Kernel{Entry: pooltest.Step}, 1, address, 5)
				if err := s.finish(s.submit(false), mode); err != nil || words[0] != 5 {
					t.Errorf("after %s the word is %d, want 5; error %v", test.want, words[0], err)
				}
			}
		}
	})
}

func TestFenceOnAFailedTaskFailsAfterASecondFault(t *testing.T) {
	p := newPool(2, false)
	faulty, waiting := newStream(t, p, device.ExecutorOptions{}), newStream(t, p, device.ExecutorOptions{})
	address, words := zeroed[uint64](t, 2)
	waiting.launch(pool.Kernel{Entry: pooltest.Meet}, 1, address, 2)
	waiting.submit(false)
	for round := range 2 {
		faulty.launch(pool.Kernel{Entry: pooltest.Trap}, 1, address, 0)
		ticket := faulty.submit(false)
		if round == 0 {
			waiting.launch(pool.Kernel{Entry: pooltest.Step}, 1, address+8, 7)
			waiting.After(faulty.Stream, ticket)
			waiting.submit(false)
		}
		if faulty.finish(ticket, device.Idle) == nil {
			t.Error("a trap succeeded")
		}
	}
	atomic.AddUint64(&words[0], 1)
	if err := waiting.finish(waiting.Last(), device.Idle); !errors.Is(err, device.ErrFence) || words[1] != 0 {
		t.Errorf("the task behind the fence wrote %d, and ended with %v", words[1], err)
	}
}

func TestGoStillSeesItsOwnFaults(t *testing.T) {
	pool.CatchFaults()
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("a nil dereference did not panic")
		}
	}()
	var missing []*int
	missing = append(missing, nil)
	t.Log(*missing[0])
}

func TestScratchThatCannotBeHadIsAnError(t *testing.T) {
	s := newStream(t, newPool(1, true), device.ExecutorOptions{})
	s.launch(pool.Kernel{Entry: pooltest.Step, ScratchBytes: 1 << 50}, 1, 0, 0)
	if err := s.finish(s.submit(true), device.Eager); !errors.Is(err, device.ErrResources) {
		t.Errorf("got %v", err)
	}
}

func TestSpansCoverEveryGroup(t *testing.T) {
	s := newStream(t, newPool(2, true), device.ExecutorOptions{})
	address, _ := zeroed[uint64](t, 999)
	before := device.Now()
	s.Observe(999, false)
	s.launch(pool.Kernel{Entry: pooltest.Step}, 900, address, 1)
	s.Then()
	s.launch(pool.Kernel{Entry: pooltest.Step}, 99, address, 1)
	ticket := s.submit(true)
	s.Wait(ticket, device.Eager)
	outcome, groups := s.Retire(ticket), uint64(0)
	for _, span := range outcome.Spans {
		groups += span.Count
		if span.Start < outcome.Start || span.End < span.Start || span.End > outcome.End {
			t.Errorf("span %+v is outside %d to %d", span, outcome.Start, outcome.End)
		}
	}
	if groups != 999 || outcome.Start < before || outcome.End > device.Now() {
		t.Errorf("%d groups from %d to %d; submitted at %d", groups, outcome.Start, outcome.End, before)
	}
}

func TestCountersSeeEveryThreadsPageFaults(t *testing.T) {
	const pages = 200
	s := newStream(t, newPool(3, true), device.ExecutorOptions{})
	fresh, err := syscall.Mmap(-1, 0, pages<<12, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	_ = syscall.Madvise(fresh, syscall.MADV_NOHUGEPAGE)
	s.Observe(0, true)
	s.Fill(&device.Fill{To: device.Place{Address: uint64(uintptr(unsafe.Pointer(&fresh[0])))}, Extent: device.Extent{pages << 12, 1, 1}, Pattern: []byte{1}})
	ticket := s.submit(true)
	s.Wait(ticket, device.Eager)
	counters := s.Retire(ticket).Counters
	faults, ok := counters.Get(device.PageFaults)
	if !ok {
		t.Skip("the machine forbids perf_event")
	}
	if busy, _ := counters.Get(device.ThreadNanoseconds); faults < pages || faults > pages+30 || busy == 0 {
		t.Errorf("filling %d fresh pages counted %+v", pages, *counters)
	}
}

func TestCopyAndFillMatchPlainLoops(t *testing.T) {
	const size = 6 << 20
	s, random := newStream(t, newPool(3, true), device.ExecutorOptions{}), rand.New(rand.NewPCG(1, 2))
	toAddress, to := zeroed[byte](t, size)
	fromAddress, from := zeroed[byte](t, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(from)
	want := make([]byte, size)
	for i := range 150 {
		pattern := from[i:][:[]int{1, 2, 3, 4, 12, 16, 128}[random.IntN(7)]]
		extent := []device.Extent{{9, 1, 1}, {700, 1, 1}, {70_000, 1, 1}, {2 << 20, 1, 1}, {130, 40, 3}, {1500, 300, 3}, {200_000, 3, 2}, {500, 1, 7}}[i%8]
		extent[0] = (extent[0]/uint64(len(pattern)) + random.Uint64N(3) + 1) * uint64(len(pattern))
		box := func(base uint64) device.Place {
			row := extent[0] + random.Uint64N(2)*7
			return device.Place{Address: base + random.Uint64N(99), RowPitch: row, SlicePitch: row*extent[1] + random.Uint64N(2)*5}
		}
		target, source, fill := box(toAddress), box(fromAddress), random.IntN(2) == 0
		for row := range extent[1] * extent[2] {
			y, z := row%extent[1], row/extent[1]
			content := from[source.Address-fromAddress+y*source.RowPitch+z*source.SlicePitch:]
			if fill {
				content = bytes.Repeat(pattern, int(extent[0])/len(pattern))
			}
			copy(want[target.Address-toAddress+y*target.RowPitch+z*target.SlicePitch:], content[:extent[0]])
		}
		if fill {
			s.Fill(&device.Fill{To: target, Extent: extent, Pattern: pattern})
		} else {
			s.Copy(&device.Copy{To: target, From: source, Extent: extent})
		}
		if err := s.finish(s.submit(true), device.Eager); err != nil || !bytes.Equal(to, want) {
			t.Fatalf("transfer %d (fill %v) of %v to %+v is wrong; error %v", i, fill, extent, target, err)
		}
	}
}

func BenchmarkTinyLaunches(b *testing.B) {
	for _, batch := range []int{1, 1000} {
		b.Run(fmt.Sprint("batch=", batch), func(b *testing.B) {
			s := newStream(b, newPool(runtime.NumCPU(), true), device.ExecutorOptions{})
			address, _ := zeroed[uint64](b, 4)
			for i := 1; b.Loop(); i++ {
				s.launch(pool.Kernel{Entry: pooltest.Step}, 4, address, 1)
				if ticket := s.submit(false); i%batch == 0 || i == b.N {
					_ = s.finish(ticket, device.Eager)
				}
			}
			s.Marker()
			if err := s.finish(s.submit(true), device.Eager); err != nil {
				b.Fatal(err)
			}
		})
	}
}

func (s *stream) submit(awaited bool) device.Ticket {
	s.Submit(awaited)
	return s.Last()
}

func TestInlineTasksLeaveNoTraceInTheStream(t *testing.T) {
	s := newStream(t, newPool(2, true), device.ExecutorOptions{})
	address, words := zeroed[uint64](t, 1)
	var want uint64
	inline := 0
	for i := range uint64(20_000) { // enough to pass the ends of many blocks
		want = want*3 + i
		if i%3 > 0 && s.BeginInline(16) {
			s.launch(pool.Kernel{Entry: pooltest.Step, Bounded: true}, 1, address, i)
			if ran, err := s.RunInline(); err != nil {
				t.Fatal(err)
			} else if ran {
				inline++
				continue
			}
		}
		s.launch(pool.Kernel{Entry: pooltest.Step, Bounded: true}, 1, address, i)
		if err := s.finish(s.submit(true), device.Eager); err != nil {
			t.Fatal(err)
		}
	}
	if words[0] != want || s.Last() != device.Ticket(20_000-inline) {
		t.Errorf("got %d, want %d; %d tasks ran inline and %d have tickets", words[0], want, inline, s.Last())
	}
	s.BeginInline(0)
	s.Copy(&device.Copy{To: device.Place{Address: 16}, From: device.Place{Address: address}, Extent: device.Extent{8, 1, 1}})
	if ran, err := s.RunInline(); !ran || err == nil || !strings.Contains(err.Error(), "at address 0x10") {
		t.Errorf("a bad copy gave %v, %v", ran, err)
	}
}

func TestWorkersFindStreamsBeyondTheFirstTable(t *testing.T) {
	p := newPool(3, false)
	address, words := zeroed[uint64](t, 1100)
	var streams []*stream
	for i := range words {
		s := newStream(t, p, device.ExecutorOptions{Priority: device.Level(i%3 - 1)})
		s.launch(pool.Kernel{Entry: pooltest.Step}, 1, address+8*uint64(i), 7)
		if i%2 == 1 {
			s.After(streams[i/2].Stream, 1)
		}
		s.submit(false)
		streams = append(streams, s)
	}
	for i, s := range streams {
		eventually(t, "the task ends", func() bool { return s.Ended() == 1 })
		if words[i] != 7 {
			t.Fatalf("word %d is %d", i, words[i])
		}
	}
}
