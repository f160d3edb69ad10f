package compiler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/debugger"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/hip"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/round"
)

// describe finds the answers to all queries about a program and its kernels, without generating code.
func describe(g *graph) (abi.Program, error) {
	var program abi.Program
	describeVariables(&program, g.module)
	for _, f := range g.kernels {
		kernel := abi.Kernel{Name: f.Name(), UniformGroups: f.Option("uniform-work-group-size") == "true"}
		if err := describeArgs(&kernel, g.module, f); err != nil {
			return abi.Program{}, fmt.Errorf("kernel '%s': %w", kernel.Name, err)
		}
		describeAttributes(&kernel, f)
		if hip.IsKernel(f) {
			if err := hip.Describe(&kernel, f); err != nil {
				return abi.Program{}, err
			}
		}
		kernel.Dimensions = dimensionsUsed(g, f)
		describeUses(&kernel, g, f)
		// A build for `heddle check` has debug information too, but it alone embeds the source.
		kernel.Debug = debugger.IsDescribed(f.Handle()) && f.SourceText() == ""
		if kernel.Debug {
			kernel.Uses |= abi.UsesGroups // The debugger shows the ids.
		}
		program.Kernels = append(program.Kernels, kernel)
	}
	program.Kernels = append(program.Kernels, describeBlocks(g)...)
	if f := g.module.Function(constructorKernel); !f.IsNil() {
		constructor := abi.Kernel{Name: constructorKernel, Block: true}
		describeUses(&constructor, g, f)
		program.Kernels, program.HasConstructor = append(program.Kernels, constructor), true
	}
	return program, nil
}

// place returns the end of a variable that is put at or after offset.
func place(offset uint64, m llvm.Module, variable llvm.Value) uint64 {
	return round.Up(offset, uint64(max(variable.Alignment(), 1))) + m.SizeOf(variable.ValueType())
}

func describeAttributes(kernel *abi.Kernel, f llvm.Value) {
	var attributes []string
	for _, name := range []string{"reqd_work_group_size", "work_group_size_hint"} {
		operands, _ := f.Attachment(name)
		if len(operands) != 3 {
			continue
		}
		size := [3]uint64{operands[0].Uint(), operands[1].Uint(), operands[2].Uint()}
		attributes = append(attributes, fmt.Sprintf("%s(%d,%d,%d)", name, size[0], size[1], size[2]))
		if name == "reqd_work_group_size" {
			kernel.RequiredLocalSize = size
		}
	}
	if operands, _ := f.Attachment("vec_type_hint"); len(operands) == 2 {
		attributes = append(attributes, "vec_type_hint("+typeName(operands[0].Type(), operands[1].Uint() != 0)+")")
	}
	if operands, _ := f.Attachment("intel_reqd_sub_group_size"); len(operands) == 1 {
		kernel.SubGroupSize = uint32(operands[0].Uint())
		attributes = append(attributes, fmt.Sprintf("intel_reqd_sub_group_size(%d)", kernel.SubGroupSize))
	}
	if operands, _ := f.Attachment("required_num_sub_groups"); len(operands) == 1 { // only SPIR-V can say it
		kernel.SubGroupCount = uint32(operands[0].Uint())
	}
	kernel.Attributes = strings.Join(attributes, " ")
}

func typeName(t llvm.Type, signed bool) string {
	switch t.Kind() {
	case llvm.VectorKind:
		return typeName(t.Element(), signed) + strconv.Itoa(t.Len())
	case llvm.IntegerKind:
		name := map[int]string{8: "char", 16: "short", 32: "int", 64: "long"}[t.Bits()]
		if signed {
			return name
		}
		return "u" + name
	default:
		return t.String()
	}
}

func describeUses(kernel *abi.Kernel, g *graph, f llvm.Value) {
	for _, symbol := range g.reach(f) {
		switch kind := symbol.Kind(); {
		case kind == llvm.GlobalValue && symbol.Type().AddressSpace() == llvm.LocalSpace:
			kernel.LocalBytes = place(kernel.LocalBytes, g.module, symbol)
			kernel.Uses |= abi.UsesGroups
		case kind != llvm.FunctionValue:
		case symbol.IsDeclaration():
			kernel.Uses |= g.library.Uses(symbol.Name())
		default:
			body := g.bodyOf(symbol)
			kernel.PrivateBytes += body.privateBytes
			kernel.Uses |= body.uses
			// A warp that talks through volatile memory must stay together.
			if kernel.LockStep && body.uses.Has(abi.UsesAtomics) && slices.ContainsFunc(symbol.Instructions(), analysis.IsSharedVolatile) {
				kernel.Uses |= abi.UsesGroups
			}
		}
	}
}

// body is what a function needs, apart from its callees.
type body struct {
	// privateBytes counts arrays and structs; scalars and vectors will live in registers.
	privateBytes uint64
	uses         abi.Uses
}

func (g *graph) bodyOf(f llvm.Value) body {
	b, known := g.bodies[f]
	if known {
		return b
	}
	for i := f.EntryBlock().First(); i.Opcode() == llvm.Alloca; i = i.Next() {
		if t := i.AllocatedType(); t.Kind() == llvm.ArrayKind || t.Kind() == llvm.StructKind {
			b.privateBytes += g.module.SizeOf(t)
		}
	}
	b.uses = analysis.BodyUses(f)
	g.bodies[f] = b
	return b
}
