package workload

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/heddle-cl/heddle/bench/job"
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

// tolerance says how near a result must be. The zero value asks for equality.
type tolerance struct {
	// relative bounds the error as a share of the right value, or of the mean
	// magnitude of the right values if that is larger.
	relative float64
	absolute float64
	// outliers is the share of values that may be anything, for a kernel in
	// which one rounding can decide a branch.
	outliers float64
}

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
	index, b := c.index(buffer), c.buffer(buffer)
	b.Result = c.arena.Alloc(b.Size)
	got := view[T](c.arena.Bytes[b.Result:][:b.Size])
	c.checks = append(c.checks, func() error {
		// No runtime may pass on the results that the one before it left.
		defer clear(got)
		if err := compare(got, want, within); err != nil {
			return fmt.Errorf("buffer %d: %w", index, err)
		}
		return nil
	})
	return want
}

// Verify compares the results in the arena with the reference, and erases them.
func (c *Case) Verify() error {
	var failures []error
	for _, check := range c.checks {
		failures = append(failures, check())
	}
	return errors.Join(failures...)
}

func isFinite[T number](x T) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }

func compare[T number](got, want []T, within tolerance) error {
	if slices.Equal(got, want) {
		return nil
	}
	var typical float64
	for _, w := range want {
		if isFinite(w) {
			typical += math.Abs(float64(w))
		}
	}
	typical /= float64(len(want))
	wrong, first := 0, 0
	for i, w := range want {
		limit := within.absolute + within.relative*max(typical, math.Abs(float64(w)))
		bothNaN := math.IsNaN(float64(got[i])) && math.IsNaN(float64(w))
		if got[i] == w || bothNaN || limit > 0 && isFinite(w) && math.Abs(float64(got[i])-float64(w)) <= limit {
			continue
		}
		if wrong == 0 {
			first = i
		}
		wrong++
	}
	if float64(wrong) > within.outliers*float64(len(want)) {
		return fmt.Errorf("%d of %d values are wrong; the first, at %d, is %v and should be %v",
			wrong, len(want), first, got[first], want[first])
	}
	return nil
}
