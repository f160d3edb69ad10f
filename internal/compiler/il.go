package compiler

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/spirv"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/spv"
)

// fromIL translates SPIR-V.
func (j *job) fromIL() (llvm.Module, error) {
	offered := slices.Concat(j.Compile.Language.Extensions, j.Compile.Language.Features)
	options := spirv.Options{
		Constants: map[uint32]uint64{}, UniformGroups: j.Compile.Options.UniformGroups,
		// SYCL runtimes pass -g for optimised programs too, so that alone must not slow them down.
		Debug:   j.Compile.Options.Debug && j.Compile.Options.OptDisable,
		Support: spv.SupportOf(func(name string) bool { return slices.Contains(offered, name) }),
	}
	for _, constant := range j.Compile.Input.SpecConstants {
		var bits [8]byte
		copy(bits[:], constant.Value)
		options.Constants[constant.ID] = binary.LittleEndian.Uint64(bits[:])
	}
	m, err := j.translate(j.Compile.Input.IL, options)
	if err == nil {
		applyMathOptions(m, &j.Compile.Options)
	}
	return m, err
}

// applyMathOptions marks instructions as clang does under the same options, so that SPIR-V and source
// get the same code.
func applyMathOptions(m llvm.Module, o *protocol.Options) {
	var liberties llvm.FastMath
	if o.Math&protocol.MadEnable != 0 {
		liberties |= llvm.AllowContract
	}
	if o.Math&protocol.UnsafeMath != 0 {
		liberties |= llvm.ApproxFunc
	}
	for _, f := range m.Functions() {
		for _, v := range f.Instructions() {
			op := v.Opcode()
			isRoot := op == llvm.Call && strings.HasPrefix(v.Callee().Name(), spirv.BuiltInPrefix+"_Z4sqrt")
			if (op == llvm.FDiv || isRoot) && v.Type().IsSingle() && !o.CorrectlyRounded {
				v.AllowError(2.5)
			}
			if liberties != 0 {
				v.SetFastMath(v.FastMath() | liberties)
			}
		}
	}
}

// bindInstructions gives the built-in functions that SPIR-V instructions call their real symbols.
// m is a whole executable, so a function or variable of its own that has such a symbol can be renamed.
func bindInstructions(m llvm.Module) error {
	for _, builtIn := range m.Functions() {
		name, prefixed := strings.CutPrefix(builtIn.Name(), spirv.BuiltInPrefix)
		if !prefixed {
			continue
		}
		other := m.Function(name)
		if other.IsNil() {
			other = m.Global(name)
		}
		switch {
		case other.IsNil():
		case other.IsDeclaration() && other.ValueType() == builtIn.ValueType():
			builtIn.ReplaceWith(other)
			builtIn.DeleteFunction()
			continue
		case other.Kind() == llvm.FunctionValue && other.IsKernel():
			return fmt.Errorf("kernel '%s' has the symbol of a built-in function that the program calls", name)
		default:
			other.SetName(name + ".own")
		}
		builtIn.SetName(name)
	}
	return nil
}

func (j *job) translate(il []byte, options spirv.Options) (llvm.Module, error) {
	text, err := spirv.Translate(il, options)
	if err != nil {
		return llvm.Module{}, err
	}
	m, err := j.context.ParseText(text)
	if err == nil {
		err = m.Verify()
	}
	if err != nil {
		return llvm.Module{}, fmt.Errorf("cannot use this SPIR-V: %w", err)
	}
	return m, nil
}

func (j *job) inspectIL() error {
	if _, err := j.translate(j.InspectIL.IL, spirv.Options{Support: spv.FullSupport()}); err != nil {
		return err
	}
	module, err := spv.Parse(j.InspectIL.IL)
	if err != nil {
		return err
	}
	sizes := module.SpecConstants()
	for _, id := range slices.Sorted(maps.Keys(sizes)) {
		j.response.SpecConstants = append(j.response.SpecConstants, protocol.SpecConstant{ID: id, Value: make([]byte, sizes[id])})
	}
	return nil
}
