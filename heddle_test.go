package heddle_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/heddle-cl/heddle"
)

func TestMain(m *testing.M) {
	build := must(filepath.Abs("build"))
	if err := errors.Join(os.Setenv("HEDDLE_COMPILER_DIR", build+"/lib/heddle"), os.Setenv("XDG_CACHE_HOME", build+"/test-cache")); err != nil {
		panic(err)
	}
	m.Run()
}

const source = `
typedef struct { char tag; double weight; } item;
kernel void mix(global double *out, char c, uint u, long l, float f, float4 v, item s, global int *none) {
	*out = c + (double)u + l + f + v.w + s.tag * s.weight + (none == 0);
}
kernel void fill(global int *a, int value) { a[get_global_id(1) * 4 + get_global_id(0)] = value; }
kernel void look(read_only image2d_t picture, sampler_t how) {}
kernel void add(global uint *a, uint n) { *a += n; }`

func open(t *testing.T) (*heddle.Queue, func(name string) *heddle.Kernel) {
	queue := must(heddle.Open(heddle.CPU))
	t.Cleanup(queue.Close)
	program := must(queue.Build(t.Context(), source))
	return queue, func(name string) *heddle.Kernel { return must(program.Kernel(name)) }
}

func expect[T comparable](t *testing.T, b *heddle.Buffer[T], want ...T) {
	t.Helper()
	if got, err := b.Read(t.Context()); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func second[T any](_ T, err error) error { return err }

func TestArgumentsOfEveryKind(t *testing.T) {
	queue, kernel := open(t)
	out := must(heddle.NewBuffer[float64](queue, 1))
	type item struct {
		tag    int8
		weight float64
	}
	event := must(kernel("mix").Launch(heddle.Over(1), out, -1, uint32(20), 1<<40, 0.5, [4]float32{3: 300}, item{2, 2000}, nil))
	expect(t, out, -1+20+1<<40+0.5+300+4000+1)
	if event.Duration() <= 0 {
		t.Errorf("the launch took %v", event.Duration())
	}
	if got, want := kernel("fill").Params(), []heddle.Param{{"a", "int*", "global", false}, {"value", "int", "", false}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestRangesAndTransfers(t *testing.T) {
	queue, kernel := open(t)
	a := must(heddle.NewBuffer[int32](queue, 8))
	must(kernel("fill").Launch(heddle.Range{Global: []int{2, 1}, Offset: []int{1, 1}}, a, 7))
	part := make([]int32, 2)
	if err := errors.Join(a.WriteAt(t.Context(), []int32{1, 2}, 1), a.ReadAt(t.Context(), part, 4)); err != nil || part[1] != 7 {
		t.Errorf("got %v, %v", part, err)
	}
	expect(t, a, 0, 1, 2, 0, 0, 7, 7, 0)
}

func TestMistakesAreNamed(t *testing.T) {
	queue, kernel := open(t)
	other, _ := open(t)
	fill, one := kernel("fill"), heddle.Over(1)
	a, closed := must(heddle.NewBuffer[int32](queue, 4)), must(heddle.NewBuffer[int32](queue, 4))
	closed.Close()
	for want, err := range map[string]error{
		"takes 2 arguments, not 1":             second(fill.Launch(one, a)),
		"(int value): cannot take the float64": second(fill.Launch(one, a, 1.5)),
		"cannot take the int 4294967296":       second(fill.Launch(one, a, 1<<32)),
		"cannot take the int -1":               second(kernel("add").Launch(one, nil, -1)),
		"a value of type float32":              second(fill.Launch(one, a, float32(1))),
		"a value of type []int32":              second(fill.Launch(one, []int32{1}, 1)),
		"(int* a): cannot take a buffer of":    second(fill.Launch(one, must(heddle.NewBuffer[float32](queue, 1)), 1)),
		"another queue":                        second(fill.Launch(one, must(heddle.NewBuffer[int32](other, 1)), 1)),
		"(int* a): use after Close":            second(fill.Launch(one, closed, 1)),
		"1 to 3 dimensions, not 4":             second(fill.Launch(heddle.Over(1, 1, 1, 1), a, 1)),
		"[-1] is not a size":                   second(fill.Launch(heddle.Over(-1), a, 1)),
		"do not fit in a buffer of 4":          a.WriteAt(t.Context(), make([]int32, 2), 3),
		"cannot take an image1d_t":             second(kernel("look").Launch(one, must(a.Image(heddle.Int32, 2)), heddle.Sampler{})),
		"can repeat or mirror":                 second(kernel("look").Launch(one, must(a.Image(heddle.Int8, 2, 2)), heddle.Sampler{Outside: heddle.Repeat})),
		"16 bytes do not make [3] pixels":      second(a.Image(heddle.Int32, 3)),
		"use after Close":                      second(closed.Image(heddle.Int32, 4)),
		"cannot hold string":                   second(heddle.BufferOf(queue, []string{""})),
		"on this device, not 0":                second(heddle.BufferOf(queue, []int32{})),
		"not 4611686018427387904":              second(heddle.NewBuffer[int32](queue, 1<<62)),
		"-nonsense":                            second(queue.Build(t.Context(), "", "-nonsense")),
		"invalid program binary":               second(queue.Load(t.Context(), []byte("junk"))),
		"must come from Devices":               second(heddle.Device{}.Open()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestBinaryRunsOnAnotherQueue(t *testing.T) {
	first, _ := open(t)
	queue, _ := open(t)
	binary := must(first.Build(t.Context(), "kernel void n(global int *a) { *a = N; }", "-D N=5")).Binary()
	first.Close()
	a := must(heddle.NewBuffer[int32](queue, 1))
	must(must(queue.Load(t.Context(), binary)).Kernels()[0].Launch(heddle.Over(1), a))
	expect(t, a, 5)
}

func TestBlocksAreNotKernels(t *testing.T) {
	queue, _ := open(t)
	const parent = "kernel void parent(global int *a) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *a = 1; }); }"
	if kernels := must(queue.Build(t.Context(), parent, "-cl-std=CL3.0")).Kernels(); len(kernels) != 1 {
		t.Errorf("got %d kernels", len(kernels))
	}
}

var nothing *int

func TestFaultIsAnErrorAndGoStillPanics(t *testing.T) {
	queue, kernel := open(t)
	if err := kernel("fill").Run(t.Context(), heddle.Over(4), nil, 1); err == nil || !strings.Contains(err.Error(), "null pointer") {
		t.Errorf("got %v", err)
	}
	a := must(heddle.NewBuffer[int32](queue, 1))
	must(kernel("fill").Launch(heddle.Over(1), a, 3))
	expect(t, a, 3)
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("a nil dereference did not panic")
		}
	}()
	t.Log(*nothing)
}

// hold keeps a queue of the CPU busy until release is called.
func hold(t *testing.T, queue *heddle.Queue) (release func()) {
	const waiter = "kernel void k(ulong gate) { while (!*(volatile global uint *)gate) {} }"
	gate, pins := new(atomic.Uint32), new(runtime.Pinner)
	pins.Pin(gate)
	t.Cleanup(pins.Unpin)
	must(must(queue.Build(t.Context(), waiter)).Kernels()[0].Launch(heddle.Over(1), uint64(uintptr(unsafe.Pointer(gate)))))
	return func() { gate.Store(1) }
}

func TestCancellingEndsOnlyTheWait(t *testing.T) {
	queue, kernel := open(t)
	a := must(heddle.NewBuffer[uint32](queue, 1))
	release := hold(t, queue)
	must(kernel("add").Launch(heddle.Over(1), a, 7))
	ctx, cancel := context.WithTimeout(t.Context(), time.Microsecond)
	defer cancel()
	for _, err := range []error{second(a.Read(ctx)), queue.Wait(ctx), second(queue.Build(ctx, source))} {
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	}
	release()
	expect(t, a, 7)
}

func TestGoroutinesShareAKernelUntilClose(t *testing.T) {
	queue, kernel := open(t)
	fill := kernel("fill")
	var started, ended sync.WaitGroup
	for id := range int32(8) {
		started.Add(1)
		ended.Go(func() {
			a := must(heddle.NewBuffer[int32](queue, 4))
			for round := int32(0); ; round++ {
				if round == 50 {
					started.Done()
				}
				err := fill.Run(t.Context(), heddle.Over(4), a, id*round)
				got, readErr := a.Read(t.Context())
				if errors.Is(readErr, heddle.ErrClosed) {
					return
				}
				if err != nil || readErr != nil || got[3] != id*round {
					t.Errorf("got %v, %v, %v", got, err, readErr)
				}
				runtime.GC()
			}
		})
	}
	started.Wait()
	queue.Close()
	ended.Wait()
}
