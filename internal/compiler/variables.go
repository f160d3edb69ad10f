package compiler

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/spirv"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// variableSymbol is what generated code calls a program-scope variable, by its position among them.
func variableSymbol(index int) string {
	return fmt.Sprintf("%svariable_%d", analysis.PrimitivePrefix, index)
}

// describeVariables measures the program-scope variables, and lists the names by which the host can reach them.
func describeVariables(program *abi.Program, m llvm.Module) {
	var exported []abi.NamedVariable
	count := 0
	for _, global := range m.Globals() {
		if !isProgramVariable(global) {
			continue
		}
		program.VariableBytes = place(program.VariableBytes, m, global)
		variable := abi.NamedVariable{
			Name: global.Name(), Symbol: variableSymbol(count), Size: m.SizeOf(global.ValueType()), Readable: true, Writable: true,
		}
		count++
		if operands, _ := global.Attachment(spirv.HostAccessMetadata); len(operands) == 3 {
			variable.Readable, variable.Writable = operands[1].Uint() != 0, operands[2].Uint() != 0
			named := variable
			named.Name = operands[0].Text()
			program.Variables = append(program.Variables, named)
		}
		if global.Linkage() != llvm.Internal {
			exported = append(exported, variable)
		}
	}
	program.Variables = append(program.Variables, exported...)
}
