package heddle_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/heddle-cl/heddle"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Add two vectors.
func Example() {
	ctx := context.Background()
	queue := must(heddle.Open(heddle.CPU))
	defer queue.Close()

	program := must(queue.Build(ctx, `
		kernel void add(global float *a, global const float *b) {
			a[get_global_id(0)] += b[get_global_id(0)];
		}`))
	a := must(heddle.BufferOf(queue, []float32{1, 2, 3}))
	b := must(heddle.BufferOf(queue, []float32{10, 20, 30}))
	must(must(program.Kernel("add")).Launch(heddle.Over(a.Len()), a, b))
	fmt.Println(a.Read(ctx))
	// Output: [11 22 33] <nil>
}

// Sum each work-group's part of an array in local memory.
func ExampleLocal() {
	ctx := context.Background()
	queue := must(heddle.Open(heddle.CPU))
	defer queue.Close()

	program := must(queue.Build(ctx, `
		kernel void sum(global const int *in, global int *out, local int *partial) {
			int id = get_local_id(0);
			partial[id] = in[get_global_id(0)];
			for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
				barrier(CLK_LOCAL_MEM_FENCE);
				if (id < step)
					partial[id] += partial[id + step];
			}
			if (id == 0)
				out[get_group_id(0)] = partial[0];
		}`))
	in := must(heddle.BufferOf(queue, []int32{1, 2, 3, 4, 5, 6, 7, 8}))
	out := must(heddle.NewBuffer[int32](queue, 2))
	groups := heddle.Range{Global: []int{8}, Local: []int{4}}
	must(must(program.Kernel("sum")).Launch(groups, in, out, heddle.Local(4*4)))
	fmt.Println(out.Read(ctx))
	// Output: [10 26] <nil>
}

// Double the width of a grey picture.
func ExampleBuffer_Image() {
	ctx := context.Background()
	queue := must(heddle.Open(heddle.CPU))
	defer queue.Close()

	program := must(queue.Build(ctx, `
		kernel void widen(read_only image2d_t in, sampler_t how, write_only image2d_t out) {
			int2 at = (int2)(get_global_id(0), get_global_id(1));
			write_imagef(out, at, read_imagef(in, how, (convert_float2(at) + 0.5f) * (float2)(0.5f, 1)));
		}`))
	narrow := must(heddle.BufferOf(queue, []uint8{0, 200}))
	wide := must(heddle.NewBuffer[uint8](queue, 4))
	in, out := must(narrow.Image(heddle.Unorm8, 2, 1)), must(wide.Image(heddle.Unorm8, 4, 1))
	must(must(program.Kernel("widen")).Launch(heddle.Over(4, 1), in, heddle.Sampler{Linear: true}, out))
	fmt.Println(wide.Read(ctx))
	// Output: [0 50 150 200] <nil>
}

// Produce values on one queue, and consume them on another.
func ExampleOpenShared() {
	ctx := context.Background()
	devices := heddle.Devices()
	queues := must(heddle.OpenShared(devices[0], devices[len(devices)-1]))
	first, last := queues[0], queues[1]
	defer first.Close()
	defer last.Close()

	count := must(first.Build(ctx, `kernel void count(global int *a) { a[get_global_id(0)] = get_global_id(0); }`))
	square := must(last.Build(ctx, `
		kernel void square(global int *out, global const int *in) {
			out[get_global_id(0)] = in[get_global_id(0)] * in[get_global_id(0)];
		}`))
	numbers, squares := must(heddle.NewBuffer[int32](first, 4)), must(heddle.NewBuffer[int32](last, 4))
	err := errors.Join(
		count.Kernels()[0].Enqueue(heddle.Over(4), numbers),
		square.Kernels()[0].Enqueue(heddle.Over(4), squares, numbers.ReadOnly()))
	fmt.Println(must(squares.Read(ctx)), err)
	// Output: [0 1 4 9] <nil>
}

func ExampleBuildError() {
	queue := must(heddle.Open(heddle.CPU))
	defer queue.Close()

	_, err := queue.Build(context.Background(), "#line 1 \"scale.cl\"\nkernel void scale(global int *a) { *a *= k; }")
	if failure, ok := errors.AsType[*heddle.BuildError](err); ok {
		first, _, _ := strings.Cut(failure.Log, "\n")
		fmt.Println(first)
	}
	// Output: scale.cl:1:42: error: use of undeclared identifier 'k'
}
