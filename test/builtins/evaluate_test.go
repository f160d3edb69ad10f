// Package builtins tests the built-in functions of OpenCL C through the loader.
package builtins

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

var samples = flag.Int("samples", 2400, "random arguments for each function")

var vectorWidths = []int{2, 3, 4, 8, 16}

const extensions = `
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
`

// onEachISA runs body once for each way in which the CPU device can run kernels.
func onEachISA(t *testing.T, body func(t *testing.T)) {
	onISAs(t, []string{"auto", "avx2", "sse4", "neon", "scalar"}, body)
}

func onISAs(t *testing.T, isas []string, body func(t *testing.T)) {
	t.Parallel()
	for _, isa := range cltest.ForThisMachine(isas...) {
		t.Run(isa, func(t *testing.T) {
			t.Parallel()
			cltest.InProcess(t, []string{"HEDDLE_CPU_WIDTH=" + isa}, body)
		})
	}
}

// column is an argument's values.
type column struct {
	name string
	scalar
	values []uint64
}

// arguments returns columns x, y and z that hold every pair of edge cases, and random values.
func arguments(s scalar) (x, y, z column) {
	r, edges := rand.New(rand.NewPCG(1, uint64(s.bits))), s.edges()
	x, y, z = column{"x", s, nil}, column{"y", s, nil}, column{"z", s, nil}
	add := func(a, b, c uint64) {
		x.values, y.values, z.values = append(x.values, a), append(y.values, b), append(z.values, c)
	}
	for _, a := range edges {
		for _, b := range edges {
			add(a, b, edges[r.IntN(len(edges))])
		}
	}
	// Every vector width divides 48.
	for end := (len(x.values) + *samples) / 48 * 48; len(x.values) < end; {
		add(s.random(r), s.random(r), s.random(r))
	}
	return x, y, z
}

// expression is OpenCL C on the columns, in which # stands for the vector width.
// It may use the variables whole, of the first column's type, and count, an int.
type expression struct {
	result scalar
	text   string
}

// evaluate returns the values of each expression, computed width elements at a time.
func evaluate(e *cltest.Env, width int, columns []column, expressions []expression) [][]uint64 {
	e.T.Helper()
	rows := len(columns[0].values)
	var input []byte
	var body strings.Builder
	for _, c := range columns {
		fmt.Fprintf(&body, "%s# %s = LOAD((global %[1]s *)(in + %[3]d));\n", c.scalar.name, c.name, len(input))
		for _, value := range c.values {
			input = binary.LittleEndian.AppendUint64(input, value)[:len(input)+c.bits/8]
		}
	}
	fmt.Fprintf(&body, "%s# whole; int# count;\n", columns[0].scalar.name)
	for i, x := range expressions {
		fmt.Fprintf(&body, "STORE((%s), (global %s *)(out + %d));\n", x.text, x.result.name, i*rows*8)
	}
	access, suffix := "#define LOAD(p) (p)[i]\n#define STORE(v, p) (p)[i] = v\n", ""
	if width > 1 {
		suffix = strconv.Itoa(width)
		access = "#define LOAD(p) vload" + suffix + "(i, p)\n#define STORE(v, p) vstore" + suffix + "(v, i, p)\n"
	}
	source := extensions + access + "kernel void k(global uchar *in, global uchar *out) {\nsize_t i = get_global_id(0);\n" +
		strings.ReplaceAll(body.String(), "#", suffix) + "}"
	out := cltest.Zeros[byte](e, len(expressions)*rows*8+8)
	e.Run(e.Kernel(source, "-cl-std=CL3.0", "k"), []uint64{uint64(rows / width)}, nil, cltest.Buffer(e, input), out)

	output, results := cltest.Read[byte](e, out), make([][]uint64, len(expressions))
	for i, x := range expressions {
		for row := range rows {
			bits := binary.LittleEndian.Uint64(output[i*rows*8+row*x.result.bits/8:])
			results[i] = append(results[i], bits&x.result.mask())
		}
	}
	return results
}

// exact is an expression and its value in a row, unless that is undefined.
type exact struct {
	expression
	want func(row int) (bits uint64, defined bool)
}

func checkExact(e *cltest.Env, width int, columns []column, cases []exact) {
	e.T.Helper()
	expressions := make([]expression, len(cases))
	for i, c := range cases {
		expressions[i] = c.expression
	}
	for i, results := range evaluate(e, width, columns, expressions) {
		c := cases[i]
		for row, got := range results {
			if want, defined := c.want(row); defined && got != want && (!c.result.isNaN(got) || !c.result.isNaN(want)) {
				e.T.Errorf("%s at width %d with%s is %#x, want %#x", c.text, width, describe(columns, row), got, want)
				break
			}
		}
	}
}

func describe(columns []column, row int) (text string) {
	for _, c := range columns {
		text += fmt.Sprintf(" %s %s=%v (%#x)", c.scalar.name, c.name, c.value(c.values[row]), c.values[row])
	}
	return text
}
