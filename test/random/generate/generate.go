// Package generate makes random kernels, with their inputs and launches, from seeds. Each kernel is
// free of races, and its output does not depend on the order of its work-items.
//
// Generators are written as patterns of OpenCL C with marks in them (see fill), which are parsed into a tree.
package generate

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/heddle-cl/heddle/test/random/oracle"
	"github.com/heddle-cl/heddle/test/random/syntax"
)

// Device is what the generators need to know of a device.
type Device struct {
	// SubGroupSizes are those that a kernel may require.
	SubGroupSizes []int
	// HostPointers says that kernels can follow pointers to any of the host's memory.
	HostPointers bool
	// HugeBuffers says that a buffer may be a little over 2 GiB.
	HugeBuffers bool
	// Wide says that some optimisations start only at a million work-items.
	Wide bool
}

// Case is a program whose kernel is named k, and its launches.
type Case struct {
	Seed      uint64
	Generator string
	Program   *syntax.Node
	Options   string
	Memories  []oracle.Memory
	Launches  []oracle.Launch
	// Repeats asks that the first launch be repeated until the device has specialised the kernel for it.
	Repeats bool
	// SubGroupSize is the one that the kernel requires, or else the one that Want holds for.
	SubGroupSize int
	Requires     bool
	// Want is what each launch leaves in each memory.
	Want [][]oracle.Contents
}

type recipe struct {
	name  string
	write func(*generator)
}

// recipes take turns. One that is listed twice gets twice the seeds.
var recipes = []recipe{
	{"statements", (*generator).statements}, {"barriers", (*generator).barriers}, {"filters", (*generator).filter},
	{"gotos", (*generator).gotos}, {"guards", (*generator).guards}, {"vectors", (*generator).vectors},
	{"unspecified", (*generator).unspecified}, {"owners", (*generator).owners}, {"rows", (*generator).rows},
	{"atomics", (*generator).atomics}, {"waits", (*generator).waits}, {"butterflies", (*generator).butterflies},
	{"subgroups", (*generator).subGroups}, {"pointers", (*generator).pointers}, {"cursors", (*generator).cursors},
	{"structs", (*generator).structs}, {"images", (*generator).images}, {"repeats", (*generator).repeats},
	{"stencils", (*generator).stencil}, {"histograms", (*generator).histogram}, {"streams", (*generator).stream},
	{"statements", (*generator).statements}, {"barriers", (*generator).barriers}, {"subgroups", (*generator).subGroups},
	{"recursion", (*generator).recursion}, {"mixed", (*generator).mixed}, {"helpers", (*generator).helpers}, {"phases", (*generator).phases},
	{"trips", (*generator).trips}, {"trees", (*generator).trees}, {"tiles", (*generator).tiles},
	{"nests", (*generator).nests}, {"merges", (*generator).merges}, {"gathers", (*generator).gathers}, {"transposes", (*generator).transposes},
	{"walks", (*generator).walks},
}

// Names lists the generators.
func Names() (names []string) {
	for _, r := range recipes {
		if !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
}

// New makes the case of a seed with the named generator, or with the one whose turn it is. If the oracle
// refuses the kernel, which is the generator's fault, the case comes with the error.
func New(seed uint64, name string, device Device) (*Case, error) {
	r := recipes[seed%uint64(len(recipes))]
	if name != "" {
		i := slices.IndexFunc(recipes, func(r recipe) bool { return r.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no generator is named %q: there are %s", name, strings.Join(Names(), ", "))
		}
		r = recipes[i]
	}
	// Signed arithmetic is worth generating even though it sometimes overflows: those kernels are dropped.
	for attempt := uint64(0); ; attempt++ {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, attempt)), device: device}
		g.Case = Case{Seed: seed, Generator: r.name, Options: "-cl-std=CL3.0 -w", SubGroupSize: 16}
		r.write(g)
		err := g.finish()
		if !errors.Is(err, oracle.ErrOverflow) || attempt == 20 {
			return &g.Case, err
		}
	}
}

// Evaluate returns what each launch must leave in each memory.
func (c *Case) Evaluate(options oracle.Options) (want [][]oracle.Contents, err error) {
	options.SubGroupSize = c.SubGroupSize
	want = make([][]oracle.Contents, len(c.Launches))
	for i, launch := range c.Launches {
		if want[i], err = oracle.Run(c.Program, c.Memories, launch, options); err != nil {
			return nil, err
		}
	}
	return want, nil
}

// Validate is Evaluate that also looks for races, and for output that depends on the order of work-items.
func (c *Case) Validate() ([][]oracle.Contents, error) {
	want, err := c.Evaluate(oracle.Options{FindRaces: true})
	if err != nil {
		return nil, err
	}
	backwards, err := c.Evaluate(oracle.Options{Backwards: true})
	if err != nil {
		return nil, err
	}
	for i := range want {
		for j, contents := range want[i] {
			if at := contents.FirstDifference(backwards[i][j].Data); at >= 0 {
				return nil, fmt.Errorf("byte %d of %s depends on the order of the work-items", at, c.Memories[j].Name)
			}
		}
	}
	return want, nil
}

// generator is the state of one case while it is written.
type generator struct {
	*rand.Rand
	Case
	device Device
	// The program is definitions, then the kernel's parameters and body.
	definitions []string
	parameters  []string
	body        strings.Builder
	// launch is the first launch. Each of variations changes a copy of it into a later one.
	launch     oracle.Launch
	variations []func(*oracle.Launch)
	names      int
	// dividesFloats says that results depend on the last bits of a quotient, which a GPU need not round correctly.
	dividesFloats bool
	frame
}

func (g *generator) finish() (err error) {
	attribute := ""
	if g.Requires {
		attribute = fmt.Sprintf("__attribute__((intel_reqd_sub_group_size(%d))) ", g.SubGroupSize)
	}
	source := fmt.Sprintf("#pragma OPENCL FP_CONTRACT OFF\n%s\n%skernel void k(%s) {\n%s}",
		strings.Join(g.definitions, "\n"), attribute, strings.Join(g.parameters, ", "), &g.body)
	if strings.Contains(source, "sqrt") || g.dividesFloats {
		g.Options += " -cl-fp32-correctly-rounded-divide-sqrt"
	}
	if g.Program, err = syntax.Parse(source); err != nil {
		return err
	}
	g.Launches = []oracle.Launch{g.launch}
	for _, vary := range g.variations {
		launch := g.launch
		launch.Args = slices.Clone(launch.Args)
		vary(&launch)
		g.Launches = append(g.Launches, launch)
	}
	g.Want, err = g.Evaluate(oracle.Options{})
	return err
}

// perhapsRequireSubGroupSize does so once in so many times, if the device lets it.
func (g *generator) perhapsRequireSubGroupSize(times int) {
	wanted, choice := g.oneIn(times), g.IntN(60) // the rest of the kernel is the same on any device
	if sizes := g.device.SubGroupSizes; wanted && len(sizes) > 0 {
		g.Requires, g.SubGroupSize = true, sizes[choice%len(sizes)]
	}
}

// parameter adds one to the kernel, and returns its number.
func (g *generator) parameter(declaration string, arg oracle.Arg) int {
	g.parameters = append(g.parameters, declaration)
	g.launch.Args = append(g.launch.Args, arg)
	return len(g.parameters) - 1
}

func (g *generator) memory(m oracle.Memory) oracle.Arg {
	g.Memories = append(g.Memories, m)
	return oracle.Arg{Memory: len(g.Memories) - 1}
}

func value[T uint32 | int32 | uint64](x T) oracle.Arg {
	bytes, _ := binary.Append(nil, binary.LittleEndian, x)
	return oracle.Arg{Bytes: bytes}
}

var sharedNoise = sync.OnceValue(func() []byte {
	data := make([]byte, 12<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
})

// noise returns random bytes, which the caller must not change.
func (g *generator) noise(size int) []byte { return sharedNoise()[g.IntN(1<<20):][:size:size] }

func (g *generator) items() int {
	items := 1
	for _, size := range g.launch.Global {
		items *= int(size)
	}
	return items
}

func (g *generator) zeros(name string, size int) oracle.Arg {
	return g.memory(oracle.Memory{Name: name, Data: make([]byte, size)})
}
