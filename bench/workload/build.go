package workload

import (
	"fmt"
	"math/bits"
	"strings"
)

// build times the way from source that no cache has seen to the first result.
var build = setups{
	"build_small":         newSource(1, 4),
	"build_large":         newSource(1, largeKernel),
	"build_100_kernels":   newSource(100, 20),
	"build_hash_calls":    hashCalls,
	"build_many_loads":    manyLoads,
	"build_counted_loop":  countedLoop,
	"build_some_barriers": barrierRow(120, true),
}

const (
	largeKernel = 400 // statements
	tableWords  = 256
)

// statements are the forms that generated kernels are made of, each with a
// constant k, beside what they do on the host.
var statements = []struct {
	source string
	apply  func(x, y, k uint32, table []uint32) (uint32, uint32)
}{
	{"x = rotate(x ^ %[1]du, 5u) * 2654435761u + y;", func(x, y, k uint32, _ []uint32) (uint32, uint32) {
		return bits.RotateLeft32(x^k, 5)*2654435761 + y, y
	}},
	{"if (x & 16) y += table[(x + %[1]du) & 255]; else x ^= y >> 3;", func(x, y, k uint32, table []uint32) (uint32, uint32) {
		if x&16 != 0 {
			return x, y + table[(x+k)%tableWords]
		}
		return x ^ y>>3, y
	}},
	{"y ^= (uint)fmax((float)(x & 1023) * 3.0f, (float)(%[1]du & 1023));", func(x, y, k uint32, _ []uint32) (uint32, uint32) {
		return x, y ^ max(x&1023*3, k&1023)
	}},
	{"for (uint j = 0; j < (y & 3); j++) x = x * 33 + (table[j] ^ %[1]du);", func(x, y, k uint32, table []uint32) (uint32, uint32) {
		for _, word := range table[:y&3] {
			x = x*33 + (word ^ k)
		}
		return x, y
	}},
}

// newSource sets up a program of generated kernels, of which the first runs.
// It takes the statements of the given forms in turn, or all.
func newSource(kernels, length int, forms ...int) func(*Case) {
	if forms == nil {
		forms = []int{0, 1, 2, 3}
	}
	return func(c *Case) {
		const items = 1024
		table := noise[uint32](c, tableWords)
		out, want := output[uint32](c, items, exact)
		constants := make([]uint32, kernels*length)
		var source strings.Builder
		for kernel := range kernels {
			fmt.Fprintf(&source, "__kernel void mix%d(__global const uint *table, __global uint *out) {\n"+
				"  uint i = get_global_id(0), x = i, y = 1;\n  if (i == SALT) return;\n", kernel)
			for i := kernel * length; i < (kernel+1)*length; i++ {
				constants[i] = uint32(c.random.Uint64())
				fmt.Fprintf(&source, "  "+statements[forms[i%length%len(forms)]].source+"\n", constants[i])
			}
			source.WriteString("  out[i] = x + y;\n}\n")
		}
		c.Job.Source, c.Job.Rebuild = source.String(), true
		c.launch(dims{items}, nil, table, out).Kernel = "mix0"
		for item := range want {
			x, y := uint32(item), uint32(1)
			for i, k := range constants[:length] {
				x, y = statements[forms[i%len(forms)]].apply(x, y, k, table)
			}
			want[item] = x + y
		}
	}
}
