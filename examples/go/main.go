// This program estimates pi from the points of a grid that lie in a circle.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/heddle-cl/heddle"
)

const source = `
kernel void count_inside(global uint *counts, int side)
{
    long y = get_global_id(0);
    uint count = 0;
    for (long x = 0; x < side; x++)
        count += (2 * x + 1) * (2 * x + 1) + (2 * y + 1) * (2 * y + 1) <= 4L * side * side;
    counts[y] = count;
}`

const side = 8192

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	queue, err := heddle.Open(heddle.CPU)
	if err != nil {
		return err
	}
	defer queue.Close()

	program, err := queue.Build(ctx, source)
	if err != nil {
		return err
	}
	counts, err := heddle.NewBuffer[uint32](queue, side)
	if err != nil {
		return err
	}
	if err := program.Kernels()[0].Run(ctx, heddle.Over(side), counts, side); err != nil {
		return err
	}
	rows, err := counts.Read(ctx)
	if err != nil {
		return err
	}

	inside := 0.0
	for _, count := range rows {
		inside += float64(count)
	}
	fmt.Printf("pi is about %.4f\n", 4*inside/(side*side))
	return nil
}
