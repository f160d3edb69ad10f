// Package nvptxtest tests single passes of the GPU back end on a few lines of IR.
package nvptxtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/nvptx"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
	"github.com/heddle-cl/heddle/internal/target"
)

// Case is one test. In its IR, the kernel is @k, and "ITEM(" starts the item's definition up to the
// kernel's own parameters.
type Case struct {
	Name string
	// Passes holds the names of the passes to run, between blanks.
	Passes string
	// Request gets the kernel's name, the target and, unless it has them, the arguments.
	Request abi.Generate
	// Rows is how many each thread runs, or 0 for one.
	Rows uint32
	IR   string
	// Want is for passtest.Match. A last line, such as "; coarsening [1 1] local 0 signals false
	// offsets [0 8]", gives what the runtime is told.
	Want string
}

// Grid returns the assumptions for a range of two dimensions, in groups of 256 in x.
func Grid(width, height uint32) abi.Assumptions {
	return abi.Assumptions{
		OneGrid: true, Dims: 2, LocalSize: [3]uint32{256, 1, 1}, GlobalSize: [3]uint32{width, height, 1}, Disjoint: true,
	}
}

// Check runs the cases.
func Check(t *testing.T, cases ...Case) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			u := c.Unit(t)
			text := passtest.Run(t, nvptx.Passes, u, strings.Fields(c.Passes)...)
			text += fmt.Sprintf("; coarsening %d local %d signals %t offsets %d\n", u.Code.Coarsening, u.Code.SharedBytes, u.Code.Signals, u.Code.ArgOffsets)
			passtest.Match(t, text, c.Want)
		})
	}
}

// Unit returns the case's IR, ready for the passes.
func (c Case) Unit(t *testing.T) *nvptx.Unit {
	t.Helper()
	m := passtest.Module(t, strings.ReplaceAll(c.IR, "ITEM(", "define void @kernel.item(ptr %launch, i32 %group, i32 %row, "))
	c.Request.Kernel.Name, c.Request.Target = "k", target.NVIDIA(90, 80)
	if c.Request.Kernel.Args == nil {
		c.Request.Kernel.Args = argumentsOf(m)
	}
	u, err := nvptx.NewUnit(m, &c.Request, max(c.Rows, 1))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(u.Close)
	return u
}

// argumentsOf gives each of the kernel's parameters a slot of 16 bytes.
func argumentsOf(m llvm.Module) (args []abi.Arg) {
	var params []llvm.Value
	kernel, item := m.Function("k"), m.Function("kernel.item")
	if !item.IsNil() {
		params = item.Params()[3:]
	} else if !kernel.IsNil() {
		params = kernel.Params()
	}
	kinds := map[int]abi.ArgKind{llvm.GlobalSpace: abi.ArgGlobal, llvm.LocalSpace: abi.ArgLocal}
	for i, param := range params {
		arg := abi.Arg{Offset: 16 * uint32(i), Size: uint32(m.SizeOf(param.Type()))}
		if param.Type().Kind() == llvm.PointerKind {
			arg.Kind = kinds[param.Type().AddressSpace()]
		}
		args = append(args, arg)
	}
	return args
}
