package workload

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/heddle-cl/heddle/bench/job"
	"github.com/heddle-cl/heddle/internal/compare"
)

type whole interface {
	uint8 | int32 | uint32 | uint64
}

type number interface{ whole | float32 | float64 }

func sizeOf[T number]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

// view reinterprets bytes.
func view[T number](bytes []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), len(bytes)/sizeOf[T]())
}

// alloc adds a buffer of n zeros, and returns its initial contents.
func alloc[T number](c *Case, n int) []T {
	size := n * sizeOf[T]()
	offset := c.arena.Alloc(size)
	c.Job.Buffers = append(c.Job.Buffers, job.Buffer{Offset: offset, Size: size})
	return view[T](c.arena.Bytes[offset:][:size])
}

// uniform adds a buffer of random values from low up to, but without, high.
func uniform[T number](c *Case, n int, low, high float64) []T {
	values := alloc[T](c, n)
	for i := range values {
		values[i] = T(low + (high-low)*c.fraction())
	}
	return values
}

// noise adds a buffer of random bits.
func noise[T whole](c *Case, n int) []T {
	values := alloc[T](c, n)
	for i := range values {
		values[i] = T(c.random.Uint64())
	}
	return values
}

func (c *Case) floats(n int) []float32 { return uniform[float32](c, n, -1, 1) }

func (c *Case) fraction() float64 { return float64(c.random.Uint64()>>11) / (1 << 53) }

func (c *Case) below(n int) int { return int(c.fraction() * float64(n)) }

// tolerance is a compare.Tolerance, which keeps the workloads' lines short.
type tolerance struct{ relative, absolute, outliers float64 }

var (
	exact      = tolerance{}
	nearFloat  = tolerance{relative: 1e-4}
	nearDouble = tolerance{relative: 1e-11}
)

// output adds a buffer of zeros, and returns it with its reference; see expect.
func output[T number](c *Case, n int, within tolerance) (buffer, want []T) {
	buffer = alloc[T](c, n)
	return buffer, expect(c, buffer, within)
}

// expect has a buffer checked. It returns a copy of the initial contents,
// which the caller turns into the right result.
func expect[T number](c *Case, buffer []T, within tolerance) (want []T) {
	want = slices.Clone(buffer)
	c.check(c.index(buffer), func(got []byte) *compare.Difference {
		return compare.Values(view[T](got), want, compare.Tolerance{Relative: within.relative, Absolute: within.absolute, Outliers: within.outliers})
	})
	return want
}

// check has a buffer's result compared.
func (c *Case) check(index int, differ func(got []byte) *compare.Difference) {
	b := &c.Job.Buffers[index]
	b.Result = c.arena.Alloc(b.Size)
	got := c.arena.Bytes[b.Result:][:b.Size]
	c.checks = append(c.checks, func() error {
		// No runtime may pass on the results that the one before it left.
		defer clear(got)
		if err := differ(got).Err(); err != nil {
			return fmt.Errorf("buffer %d: %w", index, err)
		}
		return nil
	})
}

// Verify compares the results in the arena with the reference, and erases them.
func (c *Case) Verify() error {
	var failures []error
	for _, check := range c.checks {
		failures = append(failures, check())
	}
	return errors.Join(failures...)
}
