package workload

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/heddle-cl/heddle/bench/job"
	"github.com/heddle-cl/heddle/bench/kernels"
	"github.com/heddle-cl/heddle/bench/native"
)

// Case is a workload set up at one problem size. It is valid until its arena
// is used for the next.
type Case struct {
	Job job.Job
	// Operations is the number of operations in a pass; times are given for one.
	Operations int
	// Bytes is the memory traffic of a pass, where bandwidth is of interest.
	Bytes int
	// Native, if set, prepares a plain C loop that does the work of a pass.
	Native func() (pass func())
	// BuiltIn is the name of the benchmark's own workload, and empty for a saved case.
	BuiltIn string

	name   string
	scale  float64
	arena  *job.Arena
	random *rand.PCG
	checks []func() error
}

// Setup makes the inputs and computes the right results. The work grows in
// proportion to scale.
func (w Workload) Setup(arena *job.Arena, scale float64) (*Case, error) {
	arena.Reset()
	c := &Case{Operations: 1, name: w.Name, scale: scale, arena: arena, random: rand.NewPCG(1, 2)}
	if source, err := kernels.Files.ReadFile(w.Name + ".cl"); err == nil {
		c.Job.Source = string(source)
	}
	return c, w.load(c)
}

// count scales a length to which the work is proportional. It stays a multiple of 256.
func (c *Case) count(base int) int { return multiple(float64(base)*c.scale, 256) }

// side scales a length whose given power the work is proportional to. It stays a multiple of 64.
func (c *Case) side(base int, power float64) int {
	return multiple(float64(base)*math.Pow(c.scale, 1/power), 64)
}

func multiple(x float64, unit int) int { return max(1, int(math.Round(x/float64(unit)))) * unit }

// dims is a global or local size.
type dims = []int

// localBytes is a kernel argument in local memory.
type localBytes int

// launch adds a launch of the workload's own kernel. An argument is a slice
// from alloc, localBytes, an int (passed in 32 bits) or a value of fixed size.
func (c *Case) launch(global, local dims, args ...any) *job.Step {
	return c.step(job.Step{Kernel: c.name, Global: global, Local: local, Count: 1}, args...)
}

func (c *Case) step(step job.Step, args ...any) *job.Step {
	for _, arg := range args {
		step.Args = append(step.Args, c.argument(arg))
	}
	c.Job.Steps = append(c.Job.Steps, step)
	return &c.Job.Steps[len(c.Job.Steps)-1]
}

func (c *Case) argument(arg any) job.Arg {
	switch value := arg.(type) {
	case localBytes:
		return job.Arg{Local: int(value)}
	case int:
		arg = int32(value)
	}
	if reflect.TypeOf(arg).Kind() == reflect.Slice {
		return job.Arg{Buffer: c.index(arg)}
	}
	bytes, err := binary.Append(nil, binary.NativeEndian, arg)
	if err != nil {
		panic(fmt.Sprintf("%s: %v", c.name, err))
	}
	return job.Arg{Value: bytes}
}

// index finds the buffer that a slice from alloc stands for.
func (c *Case) index(slice any) int {
	offset := int(reflect.ValueOf(slice).Pointer() - reflect.ValueOf(c.arena.Bytes).Pointer())
	return slices.IndexFunc(c.Job.Buffers, func(b job.Buffer) bool { return b.Offset == offset })
}

func (c *Case) buffer(slice any) *job.Buffer { return &c.Job.Buffers[c.index(slice)] }

// each calls body for every index below n, on all cores.
func each(n int, body func(i int)) {
	native.Split(n, func(start, end int) {
		for i := start; i < end; i++ {
			body(i)
		}
	})
}

// eachPixel calls body for every point of a square but a border.
func eachPixel(side, border int, body func(x, y int)) {
	each(side-2*border, func(y int) {
		for x := border; x < side-border; x++ {
			body(x, y+border)
		}
	})
}
