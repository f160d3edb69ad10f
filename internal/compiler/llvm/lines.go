package llvm

// #include <llvm-c/Core.h>
// #include <llvm-c/DebugInfo.h>
import "C"

// LineTable gives source lines to the instructions of a module that has no other debug information.
// It describes no variables and no inlined calls, so it costs little. Finish must follow its use.
type LineTable struct {
	module      Module
	builder     C.LLVMDIBuilderRef
	subprograms map[Value]C.LLVMMetadataRef
}

// NewLineTable changes nothing in the module until a line is set.
func (m Module) NewLineTable() *LineTable {
	return &LineTable{module: m, subprograms: map[Value]C.LLVMMetadataRef{}}
}

// Follow gives a line to what the builder makes from now on. Line 0 changes nothing.
func (t *LineTable) Follow(b Builder, file string, line int) {
	if line != 0 {
		C.LLVMSetCurrentDebugLocation2(b.ref, t.location(b.Block().Function(), file, line))
	}
}

// Place gives a line to an instruction.
func (t *LineTable) Place(instruction Value, file string, line int) {
	C.LLVMInstructionSetDebugLoc(instruction.ref, t.location(instruction.Block().Function(), file, line))
}

func (t *LineTable) location(function Value, file string, line int) C.LLVMMetadataRef {
	first := t.builder == nil
	if first {
		t.builder = C.LLVMCreateDIBuilder(t.module.ref)
	}
	name, length := counted(file)
	source := C.LLVMDIBuilderCreateFile(t.builder, name, length, noName, 0)
	if first {
		C.LLVMDIBuilderCreateCompileUnit(t.builder, C.LLVMDWARFSourceLanguageC, source, noName, 0, 1, noName, 0, 0, noName, 0,
			C.LLVMDWARFEmissionLineTablesOnly, 0, 0, 0, noName, 0, noName, 0)
	}
	if t.subprograms[function] == nil {
		name, length := counted(function.Name())
		signature := C.LLVMDIBuilderCreateSubroutineType(t.builder, source, nil, 0, 0)
		t.subprograms[function] = C.LLVMDIBuilderCreateFunction(t.builder, source, name, length, noName, 0, source, 0, signature, 0, 1, 0, 0, 1)
		C.LLVMSetSubprogram(function.ref, t.subprograms[function])
	}
	scope := C.LLVMDIBuilderCreateLexicalBlockFile(t.builder, t.subprograms[function], source, 0)
	return C.LLVMDIBuilderCreateDebugLocation(function.context(), C.unsigned(line), 0, scope, nil)
}

// Finish completes the debug information.
func (t *LineTable) Finish() {
	if t.builder != nil {
		C.LLVMDIBuilderFinalize(t.builder)
		C.LLVMDisposeDIBuilder(t.builder)
	}
}

// HasLines reports whether a function has debug information.
func (v Value) HasLines() bool { return C.LLVMGetSubprogram(v.ref) != nil }

// DropLine leaves an instruction without a place in the source.
func (v Value) DropLine() { C.LLVMInstructionSetDebugLoc(v.ref, nil) }
